// SPDX-License-Identifier: GPL-2.0
/* The shared library of work.c */
#include "checksum.h"

static unsigned long mix(unsigned long sum, unsigned long word)
{
	return sum * 31 + word;
}

unsigned long checksum(const unsigned long *words, int nr)
{
	unsigned long sum = 0;

	for (int i = 0; i < nr; i++)
		sum = mix(sum, words[i]);
	return sum;
}
