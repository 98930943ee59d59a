/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_SHEET_H
#define __PERF_HTM_SHEET_H

#include <stdbool.h>
#include <linux/types.h>

/* The rows of a ranking that fit on a screen */
#define HTM_SHEET_TOP		5
#define HTM_SHEET_MAX_ROWS	8
#define HTM_SHEET_LABEL_SIZE	48

struct htm_sheet_section {
	const char *key;
	u64 total;
	unsigned int nr_rows;
	struct htm_sheet_row {
		char label[HTM_SHEET_LABEL_SIZE], value[32], share[8];
	} rows[HTM_SHEET_MAX_ROWS];
};

/**
 * struct htm_sheet - Prints sections of figures: two abreast, or as JSON.
 * @json: print JSON; all else starts as zeroes
 *
 * A key is a name in JSON. The screen shows it with blanks for its underscores.
 */
struct htm_sheet {
	bool json;
	/* private: */
	bool follows;
	char closers[8];
	int depth;
	struct htm_sheet_section sections[2];
	unsigned int nr_sections;
};

void htm_sheet__begin(struct htm_sheet *sheet);
void htm_sheet__end(struct htm_sheet *sheet);

void htm_sheet__begin_target(struct htm_sheet *sheet, const char *name, const char *type,
			     const char *processor);
void htm_sheet__end_target(struct htm_sheet *sheet);

/* The screen shows each count also as its share of @total, unless that is 0. */
void htm_sheet__begin_section(struct htm_sheet *sheet, const char *key, u64 total);
void htm_sheet__end_section(struct htm_sheet *sheet);

void htm_sheet__count(struct htm_sheet *sheet, const char *key, u64 count);
/* As above, but @name is shown as it is, and may be any bytes. */
void htm_sheet__named_count(struct htm_sheet *sheet, const char *name, u64 count);
/* A negative @value is unknown. */
void htm_sheet__flag(struct htm_sheet *sheet, const char *key, int value);

/* A section of these is a list in JSON. */
void htm_sheet__begin_places(struct htm_sheet *sheet, const char *key, u64 total);
void htm_sheet__place(struct htm_sheet *sheet, const char *space, u64 address, u64 count);

#endif /* __PERF_HTM_SHEET_H */
