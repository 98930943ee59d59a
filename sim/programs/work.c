// SPDX-License-Identifier: GPL-2.0
/*
 * A program to trace. It recurses, calls a shared library, keeps variables hot
 * in .data and deep in .bss, runs code of a kernel module, and takes turns with
 * peer.c, which is linked at the same address.
 */
#include <fcntl.h>
#include <unistd.h>

#include "checksum.h"
#include "marker.h"

#define ROUNDS	10
#define BUCKETS	(1 << 20)

unsigned long weights[64] = { 3, 1, 4, 1, 5, 9, 2, 6 };
unsigned long histogram[BUCKETS];
unsigned long nr_calls;

static unsigned long fibonacci(int n)
{
	nr_calls++;
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void tally(unsigned long seed)
{
	for (int i = 0; i < 500; i++)
		histogram[BUCKETS - 1 - seed * i % 4096]++;
}

static int take_turns(int to_peer, int from_peer)
{
	char token = 27;

	return write(to_peer, &token, 1) != 1 || read(from_peer, &token, 1) != 1;
}

int main(void)
{
	int module = open("/proc/hypervisor", O_RDONLY), down[2], up[2], failed;
	char text[64];

	if (pipe(down) || pipe(up))
		return 1;
	if (!fork()) {
		close(down[1]);
		dup2(down[0], STDIN_FILENO);
		dup2(up[1], STDOUT_FILENO);
		return execl("./peer", "peer", NULL);
	}
	close(up[1]);
	failed = take_turns(down[1], up[0]);

	marker(MARKER_START);
	for (int i = 0; i < ROUNDS; i++) {
		tally(fibonacci(12) + checksum(weights, 64));
		failed |= take_turns(down[1], up[0]);
	}
	failed |= read(module, text, sizeof(text)) < 0;
	marker(MARKER_STOP);
	return failed;
}
