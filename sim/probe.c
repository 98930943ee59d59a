// SPDX-License-Identifier: GPL-2.0
/*
 * probe PAGES STEPS: drive the htm PMU for nest n0.p0.c0 without perf, through an AUX ring
 * of PAGES pages, and print what each step gives. The steps are letters:
 *
 *	e	enable			d	disable
 *	r	read: prints the count	w	wait for a work queue
 *	t	take the rings' content: prints "aux:BYTES" and "raw:BYTES"
 */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DATA_PAGES 16

static void take(volatile struct perf_event_mmap_page *ring)
{
	struct {
		struct perf_event_header header;
		__u32 raw_size;
	} *record;

	if (ring->aux_head != ring->aux_tail)
		printf("aux:%zu ", (size_t)(ring->aux_head - ring->aux_tail));
	ring->aux_tail = ring->aux_head;

	/* No run is long enough to wrap the data ring. */
	for (; ring->data_tail < ring->data_head; ring->data_tail += record->header.size) {
		record = (void *)ring + ring->data_offset + ring->data_tail;
		if (record->header.type == PERF_RECORD_SAMPLE)
			printf("raw:%u ", record->raw_size);
	}
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = 1, .sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW, .disabled = 1, .pinned = 1,
	};
	FILE *type = fopen("/sys/bus/event_source/devices/htm/type", "r");
	struct perf_event_mmap_page *ring;
	size_t page = getpagesize();
	long long count;
	int fd;

	if (argc != 3 || !type || fscanf(type, "%u", &attr.type) != 1)
		errx(2, "needs PAGES, STEPS and an htm PMU");
	attr.aux_watermark = atoi(argv[1]) * page;
	fd = syscall(SYS_perf_event_open, &attr, -1, 1, -1, 0);
	ring = mmap(NULL, (DATA_PAGES + 1) * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED)
		err(1, "data ring");
	ring->aux_offset = (DATA_PAGES + 1) * page;
	ring->aux_size = attr.aux_watermark;
	if (mmap(NULL, ring->aux_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		 ring->aux_offset) == MAP_FAILED)
		err(1, "AUX ring");

	for (const char *step = argv[2]; *step; step++) {
		if (*step == 'e' || *step == 'd')
			ioctl(fd, *step == 'e' ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
		else if (*step == 'r' && read(fd, &count, sizeof(count)) > 0)
			printf("%lld ", count);
		else if (*step == 'r')
			printf("eof ");
		else if (*step == 'w')
			usleep(300 * 1000);
		else if (*step == 't')
			take(ring);
	}
	putchar('\n');
	return 0;
}
