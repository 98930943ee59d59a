// SPDX-License-Identifier: GPL-2.0
/*
 * Numbers for people to read, the same in every locale.
 */
#include <inttypes.h>
#include <stdio.h>
#include <linux/kernel.h>

#include "number.h"

struct htm_number htm_number__count(u64 n)
{
	struct htm_number text;
	char digits[24], *out = text.str;
	int len = scnprintf(digits, sizeof(digits), "%" PRIu64, n);

	for (int i = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	return text;
}

struct htm_number htm_number__round_count(u64 n)
{
	static const char * const units[] = { "", "k", "M", "G" };
	struct htm_number text;
	size_t unit = 0;

	for (; n && n % 1000 == 0 && unit + 1 < ARRAY_SIZE(units); unit++)
		n /= 1000;

	scnprintf(text.str, sizeof(text.str), "%" PRIu64 "%s", n, units[unit]);
	return text;
}

struct htm_number htm_number__size(u64 bytes)
{
	static const char * const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct htm_number text;
	size_t unit = 0;
	u64 scale = 1;

	for (; bytes / scale >= 1024; unit++)
		scale *= 1024;

	scnprintf(text.str, sizeof(text.str), "%.*f %s", bytes % scale != 0,
		  (double)bytes / scale, units[unit]);
	return text;
}
