// SPDX-License-Identifier: GPL-2.0
/*
 * The two forms of perf htm stat. Both come from the same calls, so they
 * cannot disagree.
 */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "number.h"
#include "sheet.h"

/* Of a section. Two fit in 80 columns, unless a row needs more. */
#define WIDTH		38
#define SHARE_WIDTH	7
#define GUTTER		3

static bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

/* Bytes above 127 need not be UTF-8, so each becomes the code point of its value. */
static void json_string(const char *str)
{
	putchar('"');
	for (; *str; str++) {
		if (is_printable(*str) && *str != '"' && *str != '\\')
			putchar(*str);
		else
			printf("\\u%04x", (u8)*str);
	}
	putchar('"');
}

static void json_member(struct htm_sheet *sheet, const char *key)
{
	printf("%s\n%*s", sheet->follows ? "," : "", 2 * sheet->depth, "");
	sheet->follows = true;
	if (key) {
		json_string(key);
		fputs(": ", stdout);
	}
}

static void json_open(struct htm_sheet *sheet, const char *key, const char *brackets)
{
	if (sheet->depth)
		json_member(sheet, key);
	putchar(brackets[0]);
	sheet->closers[sheet->depth++] = brackets[1];
	sheet->follows = false;
}

static void json_close(struct htm_sheet *sheet)
{
	sheet->depth--;
	if (sheet->follows)
		printf("\n%*s", 2 * sheet->depth, "");
	putchar(sheet->closers[sheet->depth]);
	sheet->follows = true;
}

static int row_width(const struct htm_sheet_row *row)
{
	return 2 + strlen(row->label) + 1 + strlen(row->value) + SHARE_WIDTH;
}

static int section_width(const struct htm_sheet_section *section)
{
	int width = WIDTH;

	for (unsigned int i = 0; i < section->nr_rows; i++)
		width = max(width, row_width(&section->rows[i]));
	return width;
}

/* Line 0 is the heading. */
static void format_line(const struct htm_sheet_section *section, unsigned int line, char *buf,
			size_t size)
{
	const struct htm_sheet_row *row;

	if (!line) {
		scnprintf(buf, size, "%s", section->key);
		strreplace(buf, '_', ' ');
	} else if (line > section->nr_rows) {
		scnprintf(buf, size, "%s", line == 1 ? "  none" : "");
	} else {
		row = &section->rows[line - 1];
		scnprintf(buf, size, "  %s %*s%s%*s", row->label,
			  section_width(section) - row_width(row), "", row->value,
			  *row->share ? SHARE_WIDTH : 0, row->share);
	}
}

static void print_sections(struct htm_sheet *sheet)
{
	const struct htm_sheet_section *left = &sheet->sections[0], *right = left + 1;

	if (!sheet->nr_sections)
		return;

	putchar('\n');
	for (unsigned int line = 0; ; line++) {
		char first[128], second[128] = "";

		format_line(left, line, first, sizeof(first));
		if (sheet->nr_sections > 1)
			format_line(right, line, second, sizeof(second));
		if (!*first && !*second)
			break;
		printf("%-*s%s\n", *second ? section_width(left) + GUTTER : 0, first, second);
	}
	sheet->nr_sections = 0;
}

static struct htm_sheet_row *add_row(struct htm_sheet *sheet, const char *label, const char *value)
{
	struct htm_sheet_section *section = &sheet->sections[sheet->nr_sections];
	struct htm_sheet_row *row = &section->rows[section->nr_rows++];

	assert(section->nr_rows <= HTM_SHEET_MAX_ROWS);
	strlcpy(row->label, label, sizeof(row->label));
	strlcpy(row->value, value, sizeof(row->value));
	row->share[0] = '\0';

	for (char *c = row->label; *c; c++)
		*c = is_printable(*c) ? *c : '?';
	return row;
}

void htm_sheet__begin(struct htm_sheet *sheet)
{
	if (sheet->json) {
		json_open(sheet, NULL, "{}");
		json_open(sheet, "targets", "[]");
	}
}

void htm_sheet__end(struct htm_sheet *sheet)
{
	if (sheet->json) {
		json_close(sheet);
		json_close(sheet);
		putchar('\n');
	}
}

void htm_sheet__begin_target(struct htm_sheet *sheet, const char *name, const char *type,
			     const char *processor)
{
	if (!sheet->json) {
		printf("%s%s: %s trace, processor %s\n", sheet->follows ? "\n" : "", name, type,
		       processor);
		sheet->follows = true;
		return;
	}

	json_open(sheet, NULL, "{}");
	json_member(sheet, "name");
	json_string(name);
	json_member(sheet, "type");
	json_string(type);
	json_member(sheet, "processor");
	json_string(processor);
}

void htm_sheet__end_target(struct htm_sheet *sheet)
{
	if (sheet->json)
		json_close(sheet);
	else
		print_sections(sheet);
}

static void begin_section(struct htm_sheet *sheet, const char *key, u64 total,
			  const char *brackets)
{
	struct htm_sheet_section *section = &sheet->sections[sheet->nr_sections];

	if (sheet->json)
		json_open(sheet, key, brackets);
	else
		*section = (struct htm_sheet_section){ .key = key, .total = total };
}

void htm_sheet__begin_section(struct htm_sheet *sheet, const char *key, u64 total)
{
	begin_section(sheet, key, total, "{}");
}

void htm_sheet__begin_places(struct htm_sheet *sheet, const char *key, u64 total)
{
	begin_section(sheet, key, total, "[]");
}

void htm_sheet__end_section(struct htm_sheet *sheet)
{
	if (sheet->json)
		json_close(sheet);
	else if (++sheet->nr_sections == ARRAY_SIZE(sheet->sections))
		print_sections(sheet);
}

void htm_sheet__named_count(struct htm_sheet *sheet, const char *name, u64 count)
{
	u64 total = sheet->sections[sheet->nr_sections].total;
	struct htm_sheet_row *row;

	if (sheet->json) {
		json_member(sheet, name);
		printf("%" PRIu64, count);
		return;
	}

	row = add_row(sheet, name, htm_number__count(count).str);
	if (total)
		scnprintf(row->share, sizeof(row->share), "%.1f%%", 100.0 * count / total);
}

static const char *key_label(const struct htm_sheet *sheet, const char *key, char *buf)
{
	strlcpy(buf, key, HTM_SHEET_LABEL_SIZE);
	if (!sheet->json)
		strreplace(buf, '_', ' ');
	return buf;
}

void htm_sheet__count(struct htm_sheet *sheet, const char *key, u64 count)
{
	char buf[HTM_SHEET_LABEL_SIZE];

	htm_sheet__named_count(sheet, key_label(sheet, key, buf), count);
}

void htm_sheet__flag(struct htm_sheet *sheet, const char *key, int value)
{
	char buf[HTM_SHEET_LABEL_SIZE];

	if (sheet->json) {
		json_member(sheet, key);
		fputs(value < 0 ? "null" : value ? "true" : "false", stdout);
	} else {
		add_row(sheet, key_label(sheet, key, buf),
			value < 0 ? "unknown" : value ? "yes" : "no");
	}
}

void htm_sheet__place(struct htm_sheet *sheet, const char *space, u64 address, u64 count)
{
	char label[HTM_SHEET_LABEL_SIZE];

	if (!sheet->json) {
		scnprintf(label, sizeof(label), "%s 0x%" PRIx64, space, address);
		htm_sheet__named_count(sheet, label, count);
		return;
	}

	/* Many readers of JSON round a number of 64 bits, so the address is a string. */
	json_member(sheet, NULL);
	fputs("{ \"partition\": ", stdout);
	json_string(space);
	printf(", \"address\": \"0x%" PRIx64 "\", \"count\": %" PRIu64 " }", address, count);
}
