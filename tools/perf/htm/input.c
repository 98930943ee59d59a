// SPDX-License-Identifier: GPL-2.0
/*
 * Read a dump as people keep it: plain or compressed, in a file or a pipe.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <tools/config.h>

#include "input.h"
#include "util/compress.h"
#include "util/debug.h"

struct htm_packing {
	const char *program;
	const char *magic;
	int (*unpack)(FILE *stored, int output_fd);
	bool supported;
};

static const struct htm_packing packings[] = {
	{ "gzip", "\x1f\x8b\x08", gzip_decompress_stream_to_file,
	  IS_BUILTIN(HAVE_ZLIB_SUPPORT) },
	{ "xz", "\xfd\x37zXZ", lzma_decompress_stream_to_file, IS_BUILTIN(HAVE_LZMA_SUPPORT) },
	{ "zstd", "\x28\xb5\x2f\xfd", NULL, false },
	{ "bzip2", "BZh", NULL, false },
	{ "lz4", "\x04\x22\x4d\x18", NULL, false },
};

/* A pipe cannot be rewound, so the magic number is given back from memory. */
static ssize_t read_stored(void *cookie, char *buf, size_t size)
{
	struct htm_input *input = cookie;
	size_t known = min(size, input->magic_len - input->magic_pos);
	ssize_t ret = 0;

	memcpy(buf, input->magic + input->magic_pos, known);
	input->magic_pos += known;
	if (known < size)
		ret = read(input->fd, buf + known, size - known);

	return ret < 0 ? ret : ret + (ssize_t)known;
}

/* perf's decompressors run to the end, so they get a process and a pipe. */
static int unpack(struct child_process *child)
{
	struct htm_input *input = container_of(child, struct htm_input, unpacker);
	FILE *stored = fopencookie(input, "r", (cookie_io_functions_t){ .read = read_stored });

	_exit(!stored || input->packing->unpack(stored, STDOUT_FILENO));
}

static int start_unpacker(struct htm_input *input, const struct htm_packing *packing)
{
	if (!packing->supported) {
		pr_err("htm: this perf cannot unpack %s. Pipe it in from '%s -dc'.\n",
		       input->name, packing->program);
		return -EOPNOTSUPP;
	}

	input->packing = packing;
	input->unpacker = (struct child_process){ .out = -1, .no_exec_cmd = unpack };
	if (start_command(&input->unpacker)) {
		pr_err("htm: cannot unpack %s: %m\n", input->name);
		input->packing = NULL;
		return -ECHILD;
	}
	return 0;
}

static ssize_t read_fully(struct htm_input *input, void *buf, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t ret;

		if (input->packing)
			ret = read(input->unpacker.out, buf + done, size - done);
		else
			ret = read_stored(input, buf + done, size - done);
		if (!ret)
			break;
		if (ret < 0) {
			pr_err("htm: cannot read %s: %m\n", input->name);
			return -EIO;
		}
		done += ret;
	}
	return done;
}

int htm_input__open(struct htm_input *input, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	struct stat st;
	ssize_t ret;

	*input = (struct htm_input){
		.name = is_stdin ? "standard input" : path,
		.fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
	};
	if (input->fd < 0) {
		pr_err("htm: cannot open %s: %m\n", input->name);
		return -ENOENT;
	}
	if (!fstat(input->fd, &st) && S_ISREG(st.st_mode))
		input->size = st.st_size;

	ret = read_fully(input, input->magic, sizeof(input->magic));
	if (ret < 0)
		goto out_close;
	input->magic_len = ret;

	for (size_t i = 0; i < ARRAY_SIZE(packings); i++) {
		if (memcmp(input->magic, packings[i].magic, strlen(packings[i].magic)))
			continue;
		ret = start_unpacker(input, &packings[i]);
		if (ret)
			goto out_close;
	}
	return 0;

out_close:
	close(input->fd);
	return ret;
}

ssize_t htm_input__read(struct htm_input *input, void *buf, size_t size)
{
	ssize_t ret = read_fully(input, buf, size);

	if (ret >= 0 && (size_t)ret < size && input->packing &&
	    finish_command(&input->unpacker)) {
		pr_err("htm: %s is damaged or cut short. To use what is left, pipe it in from '%s -dc'.\n",
		       input->name, input->packing->program);
		return -EINVAL;
	}
	return ret;
}

u64 htm_input__position(const struct htm_input *input)
{
	/* The unpacker shares the file's offset with us. */
	return input->size ? lseek(input->fd, 0, SEEK_CUR) : 0;
}

void htm_input__close(struct htm_input *input)
{
	if (input->packing) {
		close(input->unpacker.out);
		if (!input->unpacker.finished)
			kill(input->unpacker.pid, SIGKILL);
		finish_command(&input->unpacker);
	}
	close(input->fd);
}
