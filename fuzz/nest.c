// SPDX-License-Identifier: GPL-2.0
/* The decoder of POWER9 nest traces, and the names of what it finds */
#include "fuzz.h"
#include "powerpc-htm-decoder/nest.h"

static void mix_command(u64 *digest, const struct htm_command *cmd)
{
	char buf[HTM_FABRIC_NAME_SIZE];

	mix(digest, strlen(htm_command__name(cmd, buf)));
	mix(digest, strlen(htm_command__requester(cmd, buf)));
	mix(digest, strlen(htm_command__scope(cmd, buf)));
	mix(digest, strlen(htm_command__response(cmd, buf)));
	mix(digest, htm_command__intent(cmd));
	mix(digest, htm_command__source(cmd));
	mix(digest, htm_command__is_retried(cmd));
	mix(digest, cmd->response);
}

static int take(void *digest, const struct htm_nest_record *record, size_t nr)
{
	for (; nr--; record++) {
		assert(record->kind < HTM_NEST_KIND_MAX && *htm_nest_kind__name(record->kind));
		mix(digest, record->kind);
		mix(digest, record->offset);
		if (record->kind == HTM_NEST_COMMAND) {
			mix(digest, record->phys);
			mix_command(digest, &record->command);
		}
	}
	return 0;
}

static int feed(void *decoder, const void *buf, size_t size)
{
	return htm_nest_decoder__feed(decoder, buf, size);
}

static u64 decode(const struct stream *in)
{
	unsigned int options = in->options & (HTM_NEST_RESPONSES | HTM_NEST_STAMPS_ONLY);
	struct htm_nest_totals totals;
	u64 digest = 0;
	struct htm_nest_decoder *d = htm_nest_decoder__new(options, take, &digest);
	int err = feed_pieces(in, feed, d) ?: htm_nest_decoder__finish(d, &totals);

	assert(!err && totals.used <= in->size);
	mix(&digest, totals.used);
	mix(&digest, totals.started + 2 * totals.complete);
	htm_nest_decoder__delete(d);
	return digest;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	return fuzz_stream(data, size, decode);
}
