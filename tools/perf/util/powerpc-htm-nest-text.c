// SPDX-License-Identifier: GPL-2.0
/*
 * A nest trace as text. Our lines have the shape of htmdecode's, so that one
 * script reads both. Each begins with its record's offset in the trace.
 */
#include <errno.h>
#include <stdlib.h>

#include "powerpc-htm-htmdecode.h"
#include "powerpc-htm-nest.h"
#include "powerpc-htm-nest-text.h"

struct dump {
	const struct htm_recording	*rec;
	struct htm_text			physical, logical;
};

char *htm_put__command_details(char *p, const struct htm_command *cmd)
{
	char buf[HTM_FABRIC_NAME_SIZE];

	p = stpcpy(htm_put__string(p, " scope:"), htm_command__scope(cmd, buf));
	p = stpcpy(htm_put__string(p, " by:"), htm_command__requester(cmd, buf));
	if (cmd->response != HTM_NO_RESPONSE)
		p = stpcpy(htm_put__string(p, " resp:"), htm_command__response(cmd, buf));
	return p;
}

/* @rec is NULL for the physical form. */
static char *put_command(char *p, const struct htm_nest_record *record,
			 const struct htm_recording *rec)
{
	const struct htm_command *cmd = &record->command;
	char buf[HTM_FABRIC_NAME_SIZE];

	p = stpcpy(htm_put__string(p, "RCMD "), htm_command__name(cmd, buf));
	p = htm_put__digits(htm_put__string(p, " ticket:0x"), cmd->ticket, 2);
	*p++ = ' ';
	if (rec) {
		p = htm_put__logical(p, rec, htm_map__find(rec->map, record->phys), record->phys,
				     HTM_NEST_ADDRESS_DIGITS);
	} else {
		p = htm_put__physical(p, record->phys, HTM_NEST_ADDRESS_DIGITS);
	}
	return htm_put__command_details(p, cmd);
}

/* Without its command, a response's code has no name. */
static char *put_response(char *p, const struct htm_command *cmd)
{
	char buf[HTM_FABRIC_NAME_SIZE];

	p = htm_put__digits(htm_put__string(p, "CRESP 0x"), cmd->response, 2);
	p = htm_put__digits(htm_put__string(p, " ticket:0x"), cmd->ticket, 2);
	p = stpcpy(htm_put__string(p, " scope:"), htm_command__scope(cmd, buf));
	return stpcpy(htm_put__string(p, " by:"), htm_command__chip(cmd, buf));
}

static char *put_words(char *p, const struct htm_nest_record *record)
{
	bool stamp = record->kind != HTM_NEST_RAW && record->kind != HTM_NEST_DAMAGED;

	p = stpcpy(stpcpy(p, stamp ? "STAMP " : "DATA "), htm_nest_kind__name(record->kind));
	for (size_t i = 0; i < ARRAY_SIZE(record->word); i++)
		p = htm_put__digits(htm_put__string(p, " "), record->word[i], 16);
	return p;
}

static void print_record(struct htm_text *text, const struct htm_nest_record *record,
			 const struct htm_recording *rec)
{
	char *p = htm_put__position(htm_text__begin(text), record->offset);

	if (record->kind == HTM_NEST_COMMAND)
		p = put_command(p, record, rec);
	else if (record->kind == HTM_NEST_RESPONSE)
		p = put_response(p, &record->command);
	else
		p = put_words(p, record);
	htm_text__end(text, htm_put__string(p, "\n"));
}

static int print_records(void *ctx, const struct htm_nest_record *record, size_t nr)
{
	struct dump *dump = ctx;

	for (; nr--; record++) {
		if (dump->physical.fn)
			print_record(&dump->physical, record, NULL);
		print_record(&dump->logical, record, dump->rec);
	}
	return dump->physical.err ?: dump->logical.err;
}

static void rewrite_address(struct dump *dump, const struct htm_line_address *address)
{
	struct htm_text *text = &dump->logical;
	char *p = htm_text__begin(text);

	if (address->too_large) {
		htm_text__end(text, htm_put__string(p, "phys:0x"));
		htm_text__write(text, address->digits, address->nr_digits);
		return;
	}
	/* As many digits as before keep the columns. */
	p = htm_put__logical(p, dump->rec, htm_map__find(dump->rec->map, address->phys),
			     address->phys, min(address->nr_digits, 16U));
	htm_text__end(text, p);
}

static int rewrite_text(void *ctx, const char *text, size_t size,
			const struct htm_line_address *address, size_t nr)
{
	const char *end = text + size;
	struct dump *dump = ctx;

	if (dump->physical.fn)
		htm_text__write(&dump->physical, text, size);

	for (; nr--; address++) {
		htm_text__write(&dump->logical, text,
				address->digits - HTM_ADDRESS_PREFIX_LEN - text);
		rewrite_address(dump, address);
		text = address->digits + address->nr_digits;
	}
	htm_text__write(&dump->logical, text, end - text);
	return dump->physical.err ?: dump->logical.err;
}

static int print_stream(const struct htm_stream *stream, struct dump *dump)
{
	bool power9 = stream->rec->processor == HTM_PROCESSOR_POWER9;
	struct htm_nest_totals totals;
	int err;

	err = htm_nest__read(stream, HTM_NEST_RESPONSES, power9 ? print_records : NULL, dump,
			     &totals);
	if (err)
		return err;
	htm_nest__explain(stream, &totals);
	if (power9)
		return 0;

	if (totals.records[HTM_NEST_RAW]) {
		err = htm_htmdecode__run(stream, rewrite_text, dump);
		if (err != HTM_NO_DECODER)
			return err;
	}
	/* Raw records have no addresses, and so only one form. */
	dump->physical.fn = NULL;
	return htm_nest__read(stream, 0, print_records, dump, &totals) ?: err;
}

int htm_nest__text(const struct htm_stream *stream, const struct htm_text_sink *sink)
{
	struct dump *dump = malloc(sizeof(*dump));
	int err, flushed;

	if (!dump)
		return -ENOMEM;
	dump->rec = stream->rec;
	htm_text__init(&dump->physical, sink->physical, sink->ctx);
	htm_text__init(&dump->logical, sink->logical, sink->ctx);

	err = print_stream(stream, dump);
	/* What came before a failure may explain it. */
	flushed = htm_text__flush(&dump->physical) ?: htm_text__flush(&dump->logical);
	free(dump);
	return flushed ?: err;
}
