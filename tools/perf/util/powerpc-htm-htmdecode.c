// SPDX-License-Identifier: GPL-2.0
/*
 * Runs htmdecode on one stream, and passes on its text, its messages and its fate.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <subcmd/run-command.h>

#include "powerpc-htm-export.h"
#include "powerpc-htm-htmdecode.h"
#include "powerpc-htm-progress.h"
#include "session.h"
#include "ui/ui.h"

#define PIPE_SIZE		(1024 * 1024)
#define READ_SIZE		(128 * 1024)
#define POLL_MS			200
/* As in a shell */
#define EXIT_CANNOT_RUN		126
#define EXIT_NOT_FOUND		127

struct run {
	const struct htm_stream	*stream;
	htm_lines_fn		fn;
	void			*ctx;
	struct htm_lines	*lines;
	struct child_process	child;
	struct htm_progress	progress;
	u64			bytes, addresses, too_large;
	char			message[256];	/* its last words, where the TUI hides them */
	char			buf[READ_SIZE];
};

/* After a failed exec, start_command() would run perf's exit handlers in the child. */
static int exec_decoder(struct child_process *child)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	execvp(child->argv[0], (char *const *)child->argv);
	_exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int count_addresses(void *ctx, const char *text, size_t size,
			   const struct htm_line_address *address, size_t nr)
{
	struct run *run = ctx;

	run->addresses += nr;
	for (size_t i = 0; i < nr; i++)
		run->too_large += address[i].too_large;
	return run->fn(run->ctx, text, size, address, nr);
}

static int take_text(struct run *run, size_t size)
{
	run->bytes += size;
	return htm_lines__feed(run->lines, run->buf, size);
}

static int take_message(struct run *run, size_t size)
{
	size_t len = min(size, sizeof(run->message) - 1);

	if (use_browser > 0) {
		scnprintf(run->message, sizeof(run->message), "\n%.*s", (int)len - 1,
			  run->buf + size - len);
	} else {
		htm_progress__finish(&run->progress);
		fwrite(run->buf, 1, size, stderr);
	}
	return 0;
}

static int read_pipe(struct run *run, struct pollfd *end, int (*take)(struct run *, size_t))
{
	ssize_t size;

	if (!end->revents)
		return 0;
	size = read(end->fd, run->buf, sizeof(run->buf));
	if (size > 0)
		return take(run, size);
	if (size < 0 && errno == EINTR)
		return 0;

	end->fd = -1;
	if (!size)
		return 0;
	htm_notice("%s: can't read from %s: %m.", run->stream->name, run->child.argv[0]);
	return -EIO;
}

static int read_output(struct run *run)
{
	struct pollfd ends[] = {
		{ .fd = run->child.out, .events = POLLIN },
		{ .fd = run->child.err, .events = POLLIN },
	};
	int err = 0;

	while (!err && (ends[0].fd >= 0 || ends[1].fd >= 0)) {
		int ready = poll(ends, ARRAY_SIZE(ends), POLL_MS);
		u64 before = run->bytes;

		if (session_done())
			return -EINTR;
		/* Something that the program left behind may hold its standard error. */
		if (!ready && ends[0].fd < 0 && check_if_command_finished(&run->child))
			break;
		if (ready > 0) {
			err = read_pipe(run, &ends[1], take_message) ?:
			      read_pipe(run, &ends[0], take_text);
		}
		htm_progress__update(&run->progress, run->bytes - before);
	}
	return err;
}

static int explain_absence(const struct run *run, int code)
{
	const struct htm_recording *rec = run->stream->rec;

	htm_notice("%s: this nest trace needs IBM's htmdecode, but '%s' %s. Put it on PATH, or name it with 'perf config htm.decoder=FILE'.%s",
		   run->stream->name, rec->decoder,
		   code == EXIT_NOT_FOUND ? "was not found" : "can't be run", run->message);
	return HTM_NO_DECODER;
}

/* @status is from waitpid(). */
static int judge(struct run *run, int status)
{
	const char *name = run->stream->name, *program = run->child.argv[0];
	int err, code = WEXITSTATUS(status);

	if (WIFSIGNALED(status)) {
		htm_notice("%s: %s died of signal %d (%s), so the trace is not fully decoded.%s",
			   name, program, WTERMSIG(status), strsignal(WTERMSIG(status)),
			   run->message);
		return -EIO;
	}
	if (!run->bytes && (code == EXIT_NOT_FOUND || code == EXIT_CANNOT_RUN))
		return explain_absence(run, code);
	if (code) {
		htm_notice("%s: %s failed with exit status %d, so the trace is not fully decoded.%s",
			   name, program, code, run->message);
		return -EIO;
	}

	/* Only now is a last line without a newline known not to be cut off. */
	err = htm_lines__finish(run->lines);
	if (!err && !run->addresses) {
		htm_notice("%s: %s printed no record with an address. Check that it is IBM's decoder for this processor; 'perf script -D' shows its text.%s",
			   name, program, run->message);
		return -ENODATA;
	}
	if (!err && run->too_large) {
		htm_notice("%s: left out %" PRIu64 " addresses from %s that have over 64 bits.",
			   name, run->too_large, program);
	}
	return err;
}

static int supervise(struct run *run)
{
	char title[HTM_STREAM_NAME_SIZE + 32];
	int err, status = 0;
	pid_t pid;

	/* This saves many task switches, and may fail. */
	fcntl(run->child.out, F_SETPIPE_SZ, PIPE_SIZE);

	scnprintf(title, sizeof(title), "Decoding %s to text", run->stream->name);
	htm_progress__start(&run->progress, title, 0);
	err = read_output(run);
	htm_progress__finish(&run->progress);

	if (err)
		kill(run->child.pid, SIGKILL);
	close(run->child.out);
	close(run->child.err);
	/* finish_command() would not tell which signal it was. */
	do {
		pid = waitpid(run->child.pid, &status, 0);
	} while (pid < 0 && errno == EINTR);

	if (err == -EMSGSIZE) {
		htm_notice("%s: %s printed a line of over %d bytes. Check that it is IBM's decoder.",
			   run->stream->name, run->child.argv[0], HTM_LINE_MAX);
	}
	if (err || session_done())
		return err ?: -EINTR;
	if (pid < 0) {
		htm_notice("%s: can't tell how %s ended: %m.", run->stream->name,
			   run->child.argv[0]);
		return -ECHILD;
	}
	return judge(run, status);
}

int htm_htmdecode__run(const struct htm_stream *stream, htm_lines_fn fn, void *ctx)
{
	char path[PATH_MAX];
	const char *argv[] = { stream->rec->decoder, "-o", "-j", "-w", "1", "-f", path, NULL };
	struct run *run = zalloc(sizeof(*run));
	int fd, err = -ENOMEM;

	if (!run)
		return err;
	run->stream = stream;
	run->fn = fn;
	run->ctx = ctx;
	run->child = (struct child_process){
		.argv = argv, .no_stdin = 1, .out = -1, .err = -1, .no_exec_cmd = exec_decoder,
	};
	run->lines = htm_lines__new(count_addresses, run);
	if (!run->lines)
		goto out;

	fd = htm_export__lend(stream, path);
	if (fd < 0) {
		err = fd;
		goto out;
	}
	if (fcntl(fd, F_SETFD, 0) || start_command(&run->child)) {
		htm_notice("%s: can't start %s: %m.", stream->name, argv[0]);
		err = -ECHILD;
	} else {
		err = supervise(run);
	}
	close(fd);
out:
	htm_lines__delete(run->lines);
	free(run);
	return err;
}
