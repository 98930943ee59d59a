// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in for the htm PMU driver, on the kernel's real AUX machinery. This is
 * the part that all revisions share.
 */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "pmu.h"

#define CONFIG_TYPE(config)	((config) & 0xf)
#define CONFIG_NODE(config)	((config) >> 4 & 0xff)
#define CONFIG_CHIP(config)	((config) >> 12 & 0xff)
#define CONFIG_CORE(config)	((config) >> 20 & 0xff)

#define UNSIZED_FIELDS	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_REGS_USER | \
			 PERF_SAMPLE_STACK_USER | PERF_SAMPLE_AUX)

static char *revision_name = "v5";
module_param_named(revision, revision_name, charp, 0444);

static const struct htm_revision *revision;
static LIST_HEAD(open_events);
static DEFINE_MUTEX(open_lock);

long htm_ask(struct htm *htm, unsigned int op, void *out, u64 length, u64 position)
{
	u64 config = htm->event->attr.config;

	return htm_hcall_wrapper(H_HTM_FLAGS_NOWRAP, CONFIG_NODE(config), CONFIG_CHIP(config),
				 CONFIG_CORE(config), CONFIG_TYPE(config), op,
				 out ? virt_to_phys(out) : 0, length, position);
}

static bool order(struct htm *htm, unsigned int op)
{
	return htm_succeeded(htm_ask(htm, op, NULL, 0, 0));
}

bool htm_start(struct htm *htm)
{
	if (!htm->configured)
		htm->configured = order(htm, H_HTM_OP_CONFIGURE);
	if (htm->configured && !htm->running)
		htm->running = order(htm, H_HTM_OP_START);
	if (!htm->running)
		htm_release(htm);
	return htm->running;
}

void htm_stop(struct htm *htm)
{
	if (htm->running)
		order(htm, H_HTM_OP_STOP);
	htm->running = false;
}

void htm_release(struct htm *htm)
{
	htm_stop(htm);
	if (htm->configured)
		order(htm, H_HTM_OP_DECONFIGURE);
	htm->configured = false;
}

/* Anything but H_BUSY moves on: to the next block, or to the end of the map. */
long htm_next_map_block(struct htm *htm, void *out)
{
	long answer = htm_ask(htm, H_HTM_OP_DUMP_SYSMEM_CONF, out, PAGE_SIZE, htm->cursor);

	if (answer != H_BUSY) {
		htm->cursor = htm_succeeded(answer) ? map_block_cursor(out) : 0;
		htm->map_done = !htm->cursor || htm->cursor == MAP_LAST_CURSOR;
	}
	return answer;
}

/* How many bytes from a page of the ring on are physically contiguous. */
unsigned long htm_ring_run(const struct htm_ring *ring, unsigned long offset)
{
	void **first = ring->pages + offset / PAGE_SIZE;
	unsigned long run = PAGE_SIZE;

	while (offset + run < ring->size && first[run / PAGE_SIZE] == *first + run)
		run += PAGE_SIZE;
	return run;
}

void htm_sample(struct htm *htm, void *raw, u32 size)
{
	struct perf_raw_record record = { .frag = { .data = raw, .size = size } };
	struct perf_sample_data data;
	struct pt_regs regs = {};

	if (!order(htm, OP_SAMPLE)) {
		atomic64_inc(&htm->event->lost_samples);
		return;
	}
	perf_sample_data_init(&data, 0, htm->event->hw.last_period);
	perf_sample_save_raw_data(&data, htm->event, &record);
	perf_fetch_caller_regs(&regs);
	UNEXPORTED(perf_event_overflow)(htm->event, &data, &regs);
}

static int check_attr(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	unsigned int type = CONFIG_TYPE(attr->config);
	struct htm *other;

	if (!perfmon_capable())
		return -EACCES;
	if (attr->inherit || !is_sampling_event(event) || has_branch_stack(event))
		return -EOPNOTSUPP;
	if (!type || type > (revision->lax ? H_HTM_TYPE_CORE : H_HTM_TYPE_LLAT))
		return -EINVAL;
	if (revision->lax)
		return 0;

	if (attr->freq)
		return -EINVAL;
	if (attr->sample_type & UNSIZED_FIELDS)
		return -EOPNOTSUPP;
	list_for_each_entry(other, &open_events, list)
		if (other->event->attr.config == attr->config)
			return -EBUSY;
	return 0;
}

static void htm_event_destroy(struct perf_event *event)
{
	struct htm *htm = event->pmu_private;

	if (revision->close)
		revision->close(htm);
	scoped_guard(mutex, &open_lock)
		list_del(&htm->list);
	kfree(htm->page);
	kfree(htm);
}

static int htm_event_init(struct perf_event *event)
{
	struct htm *htm __free(kfree) = NULL;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	guard(mutex)(&open_lock);
	err = check_attr(event);
	if (err)
		return err;

	htm = kzalloc_obj(*htm);
	if (!htm)
		return -ENOMEM;
	htm->page = kmalloc(PAGE_SIZE, GFP_KERNEL);
	if (!htm->page)
		return -ENOMEM;
	htm->event = event;
	if (revision->open)
		revision->open(htm);
	list_add(&htm->list, &open_events);
	event->pmu_private = no_free_ptr(htm);
	event->destroy = htm_event_destroy;
	return 0;
}

static int htm_event_add(struct perf_event *event, int flags)
{
	return revision->add(event->pmu_private);
}

static void htm_event_del(struct perf_event *event, int flags)
{
	revision->del(event->pmu_private);
}

static void htm_event_start(struct perf_event *event, int flags)
{
	if (revision->start)
		revision->start(event->pmu_private);
}

static void htm_event_stop(struct perf_event *event, int flags)
{
	if (revision->stop)
		revision->stop(event->pmu_private);
}

/* The count describes this read alone. */
static void htm_event_read(struct perf_event *event)
{
	if (revision->read)
		local64_set(&event->count, revision->read(event->pmu_private));
}

static void *htm_setup_aux(struct perf_event *event, void **pages, int nr_pages, bool snapshot)
{
	struct htm_ring ring = { .pages = pages, .size = nr_pages * PAGE_SIZE };

	return snapshot && !revision->lax ? NULL : kmemdup(&ring, sizeof(ring), GFP_KERNEL);
}

static void htm_free_aux(void *ring)
{
	kfree(ring);
}

PMU_FORMAT_ATTR(event, "config:0-27");
PMU_FORMAT_ATTR(htm_type, "config:0-3");
PMU_FORMAT_ATTR(nodeindex, "config:4-11");
PMU_FORMAT_ATTR(nodalchipindex, "config:12-19");
PMU_FORMAT_ATTR(coreindexonchip, "config:20-27");

static struct attribute *formats[] = {
	&format_attr_event.attr,
	&format_attr_htm_type.attr,
	&format_attr_nodeindex.attr,
	&format_attr_nodalchipindex.attr,
	&format_attr_coreindexonchip.attr,
	NULL
};

PMU_EVENT_ATTR_STRING(htm_nest, nest_alias, "event=0x01");
PMU_EVENT_ATTR_STRING(htm_core, core_alias, "event=0x02");
PMU_EVENT_ATTR_STRING(htm_llat, llat_alias, "event=0x03");

static struct attribute *aliases[] = {
	&nest_alias.attr.attr,
	&core_alias.attr.attr,
	&llat_alias.attr.attr,
	NULL
};

static umode_t alias_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	return revision->lax && attr == &llat_alias.attr.attr ? 0 : attr->mode;
}

static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group alias_group = {
	.name		= "events",
	.attrs		= aliases,
	.is_visible	= alias_mode,
};

static const struct attribute_group *groups[] = { &format_group, &alias_group, NULL };

static struct pmu htm_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_invalid_context,
	.capabilities	= PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_EXCLUSIVE |
			  PERF_PMU_CAP_AUX_NO_SG | PERF_PMU_CAP_AUX_PREFER_LARGE,
	.attr_groups	= groups,
	.event_init	= htm_event_init,
	.add		= htm_event_add,
	.del		= htm_event_del,
	.start		= htm_event_start,
	.stop		= htm_event_stop,
	.read		= htm_event_read,
	.setup_aux	= htm_setup_aux,
	.free_aux	= htm_free_aux,
};

static int __init htm_init(void)
{
	static const struct htm_revision *const all[] = { &htm_v1, &htm_v3, &htm_v5, &htm_v6 };

	for (int i = 0; i < ARRAY_SIZE(all); i++)
		if (!strcmp(all[i]->name, revision_name))
			revision = all[i];
	return revision ? perf_pmu_register(&htm_pmu, "htm", -1) : -EINVAL;
}
module_init(htm_init);

static void __exit htm_exit(void)
{
	perf_pmu_unregister(&htm_pmu);
}
module_exit(htm_exit);

MODULE_DESCRIPTION("A stand-in for the htm PMU driver");
MODULE_LICENSE("GPL");
