// SPDX-License-Identifier: GPL-2.0
/*
 * A core trace as text. An instruction's line has its mode, its effective and
 * real address, its word, and both addresses of each access.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "powerpc-htm-core.h"
#include "powerpc-htm-core-text.h"

#define ADDRESS_DIGITS	16

struct form {
	const struct htm_recording	*rec;		/* NULL for physical addresses */
	const struct htm_range		*code, *data;	/* the last ones found */
	struct htm_text			text;
};

struct printer {
	struct form	forms[2], *end;
};

static __always_inline char *put_real(char *p, const struct form *form,
				      const struct htm_range **range, u64 phys)
{
	if (!form->rec)
		return htm_put__physical(p, phys, ADDRESS_DIGITS);

	return htm_put__logical(p, form->rec, htm_map__find_near(form->rec->map, range, phys), phys,
				ADDRESS_DIGITS);
}

static __always_inline char *put_address(char *p, const struct form *form,
					 const struct htm_range **range,
					 const struct htm_core_addr *addr)
{
	p = htm_put__digits(htm_put__string(p, " ea:0x"), addr->ea, ADDRESS_DIGITS);
	*p++ = ' ';
	return put_real(p, form, range, addr->phys);
}

static const char *access_name(const struct htm_core_insn *insn)
{
	unsigned int access = htm_insn__access(insn->word, insn->prefix);

	if (access & HTM_ACCESS_PREFETCH)
		return " prefetch";
	if (access & HTM_ACCESS_STORE)
		return " store";
	return access & HTM_ACCESS_LOAD ? " load" : " access";
}

static char *put_insn(char *p, struct form *form, const struct htm_core_insn *insn)
{
	static const char modes[HTM_MODE_MAX][8] = {
		[HTM_MODE_USER]		= "user   ",
		[HTM_MODE_KERNEL]	= "kernel ",
		[HTM_MODE_HYPERVISOR]	= "hv     ",
		[HTM_MODE_UNKNOWN]	= "unknown",
	};

	p = htm_put__position(p, insn->offset);
	memcpy(p, modes[htm_core_insn__mode(insn)], sizeof(modes[0]));
	p = put_address(p + sizeof(modes[0]) - 1, form, &form->code, &insn->ip);

	p = htm_put__string(p, " insn:");
	if (insn->prefix)
		p = htm_put__string(htm_put__digits(p, insn->prefix, 8), ",");
	p = htm_put__digits(p, insn->word, 8);

	for (unsigned int i = 0; i < insn->nr_data; i++)
		p = put_address(htm_put__string(p, access_name(insn)), form, &form->data,
				&insn->data[i]);
	return htm_put__string(p, "\n");
}

static char *put_event(char *p, struct form *form, const struct htm_core_event *event)
{
	bool walk = event->type == HTM_CORE_FETCH_WALK || event->type == HTM_CORE_DATA_WALK;

	p = htm_put__position(p, event->offset);
	p = htm_put__string(p, walk ? "walk    " :
			    htm_core_event__is_gap(event->type) ? "gap     " : "stamp   ");
	p = htm_put__string(p, htm_core_event__name(event->type));

	if (!walk) {
		p = htm_put__digits(htm_put__string(p, " word:"), event->word, 16);
		return htm_put__string(p, "\n");
	}

	p = htm_put__decimal(htm_put__string(p, " lpid:"), event->walk.lpid);
	p = htm_put__decimal(htm_put__string(p, " pidr:"), event->walk.pid);
	if (event->walk.size.host) {
		p = put_real(htm_put__string(p, " "), form, &form->data, event->walk.page);
		p = htm_put__decimal(htm_put__string(p, " size:"), 1ULL << event->walk.size.host);
	}
	return htm_put__string(p, "\n");
}

static int print_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct printer *printer = ctx;

	for (struct form *form = printer->forms; form < printer->end; form++) {
		struct htm_text *text = &form->text;

		for (size_t i = 0; i < nr; i++)
			htm_text__end(text, put_insn(htm_text__begin(text), form, &insn[i]));
		if (text->err)
			return text->err;
	}
	return 0;
}

static int print_event(void *ctx, const struct htm_core_event *event)
{
	struct printer *printer = ctx;

	for (struct form *form = printer->forms; form < printer->end; form++) {
		htm_text__end(&form->text, put_event(htm_text__begin(&form->text), form, event));
		if (form->text.err)
			return form->text.err;
	}
	return 0;
}

int htm_core__text(const struct htm_stream *stream, const struct htm_text_sink *sink)
{
	struct printer *printer = zalloc(sizeof(*printer));
	struct htm_core_sink core_sink = {
		.insns = print_insns,
		.event = print_event,
		.ctx = printer,
		.options = HTM_CORE_IN_ORDER,
	};
	int err;

	if (!printer)
		return -ENOMEM;

	printer->end = printer->forms + (sink->physical ? 2 : 1);
	printer->forms[0].rec = stream->rec;
	htm_text__init(&printer->forms[0].text, sink->logical, sink->ctx);
	htm_text__init(&printer->forms[1].text, sink->physical, sink->ctx);

	err = htm_core__decode(stream, &core_sink, NULL);
	for (struct form *form = printer->forms; form < printer->end && !err; form++)
		err = htm_text__flush(&form->text);

	free(printer);
	return err;
}
