// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/hypervisor: a write is one of the commands in docs/simulator.md, and a
 * read lists the calls that asked a target to change its state.
 */
#include <linux/kernel_read_file.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <asm/hvcall.h>

#include "hcall.h"

struct word {
	const char *name;
	long value;
};

static const struct word types[] = {
	{ "nest", H_HTM_TYPE_NEST },
	{ "core", H_HTM_TYPE_CORE },
	{ "llat", H_HTM_TYPE_LLAT },
	{}
};

static const struct word operations[] = {
	{ "all", OP_ALL },
	{ "status", H_HTM_OP_STATUS },
	{ "configure", H_HTM_OP_CONFIGURE },
	{ "start", H_HTM_OP_START },
	{ "stop", H_HTM_OP_STOP },
	{ "deconfigure", H_HTM_OP_DECONFIGURE },
	{ "dump", H_HTM_OP_DUMP_DATA },
	{ "map", H_HTM_OP_DUMP_SYSMEM_CONF },
	{ "sample", OP_SAMPLE },
	{}
};

static const struct word answers[] = {
	{ "success", H_SUCCESS },
	{ "busy", H_BUSY },
	{ "long-busy", H_LONG_BUSY_ORDER_10_MSEC },
	{ "not-available", H_NOT_AVAILABLE },
	{ "authority", H_AUTHORITY },
	{ "parameter", H_PARAMETER },
	{ "no-target", H_P2 },
	{ "state", H_STATE },
	{ "hardware", H_HARDWARE },
	{ "function", H_FUNCTION },
	{ "lost", H_DROPPED },
	{}
};

static const struct word *by_name(const struct word *word, const char *name)
{
	for (; word->name; word++)
		if (!strcmp(word->name, name))
			return word;
	return NULL;
}

static const char *name_of(const struct word *word, long value)
{
	while (word->name && word->value != value)
		word++;
	return word->name ?: "unknown";
}

/* As in nest:n0.p2.c0 */
static bool parse_target(const char *text, struct target_id *id)
{
	const struct word *type;
	char name[5];

	if (sscanf(text, "%4s:n%u.p%u.c%u", name, &id->node, &id->chip, &id->core) != 4)
		return false;
	type = by_name(types, name);
	id->type = type ? type->value : 0;
	return type;
}

static bool parse_setting(const char *text, const char *prefix, u64 *value)
{
	size_t length = str_has_prefix(text, prefix);

	return length && !kstrtou64(text + length, 0, value);
}

static int load(const char *path, struct blob *blob)
{
	struct blob file = {};
	ssize_t size;

	size = kernel_read_file_from_path(path, 0, &file.data, INT_MAX, NULL, READING_UNKNOWN);
	if (size < 0)
		return size;
	file.size = size;
	scoped_guard(raw_spinlock_irqsave, &hv.lock)
		swap(*blob, file);
	vfree(file.data);
	return 0;
}

static struct target *provide_target(const struct target_id *id)
{
	struct target *target;

	guard(raw_spinlock_irqsave)(&hv.lock);
	target = find_target(id);
	if (target)
		return target;
	target = kzalloc_obj(*target, GFP_ATOMIC);
	if (target) {
		target->id = *id;
		list_add(&target->list, &hv.targets);
	}
	return target;
}

static int trace_command(char **argv)
{
	const char *path = NULL;
	struct target *target;
	struct target_id id;
	u64 period = 1;

	if (!parse_target(*argv, &id))
		return -EINVAL;
	target = provide_target(&id);
	if (!target)
		return -ENOMEM;

	while (*++argv) {
		if (!strcmp(*argv, "endless"))
			target->endless = true;
		else if (!parse_setting(*argv, "period=", &period) &&
			 !parse_setting(*argv, "size=", &target->buffer_size))
			path = *argv;
	}
	if (!period || period > MAX_PERIODS)
		return -EINVAL;
	return path ? load(path, &target->traces[period - 1]) : 0;
}

static int fail_command(char **argv)
{
	const struct word *op = by_name(operations, argv[0]);
	const struct word *answer = by_name(answers, argv[1] ?: "");
	struct fault *fault __free(kfree) = kzalloc_obj(*fault);

	if (!fault)
		return -ENOMEM;
	if (!op || !answer)
		return -EINVAL;

	fault->op = op->value;
	fault->answer = answer->value;
	fault->times = U64_MAX;
	for (argv += 2; *argv; argv++)
		if (!parse_setting(*argv, "after=", &fault->after) &&
		    !parse_setting(*argv, "times=", &fault->times) &&
		    !parse_target(*argv, &fault->id))
			return -EINVAL;

	guard(raw_spinlock_irqsave)(&hv.lock);
	list_add_tail(&no_free_ptr(fault)->list, &hv.faults);
	return 0;
}

static int reset_command(void)
{
	struct target *target;
	struct fault *fault, *next;

	guard(raw_spinlock_irqsave)(&hv.lock);
	list_for_each_entry_safe(fault, next, &hv.faults, list)
		kfree(fault);
	INIT_LIST_HEAD(&hv.faults);
	list_for_each_entry(target, &hv.targets, list) {
		target->state = IDLE;
		target->starts = 0;
		target->buffer_size = 0;
		target->endless = false;
	}
	hv.dump_delay_ms = 0;
	hv.logged = 0;
	return 0;
}

static int run_command(int argc, char **argv)
{
	if (argc == 1 && !strcmp(argv[0], "reset"))
		return reset_command();
	if (argc < 2)
		return -EINVAL;
	if (!strcmp(argv[0], "trace"))
		return trace_command(argv + 1);
	if (!strcmp(argv[0], "map"))
		return load(argv[1], &hv.map);
	if (!strcmp(argv[0], "fail"))
		return fail_command(argv + 1);
	if (!strcmp(argv[0], "slow"))
		return kstrtouint(argv[1], 0, &hv.dump_delay_ms);
	return -EINVAL;
}

static ssize_t control_write(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	char *line __free(kfree) = memdup_user_nul(text, size);
	char **argv;
	int argc, err;

	if (IS_ERR(line))
		return PTR_ERR(line);
	argv = argv_split(GFP_KERNEL, line, &argc);
	if (!argv)
		return -ENOMEM;
	err = run_command(argc, argv);
	argv_free(argv);
	return err ?: size;
}

static int show_log(struct seq_file *out, void *unused)
{
	guard(raw_spinlock_irqsave)(&hv.lock);
	for (const struct call *call = hv.log; call < hv.log + hv.logged; call++)
		seq_printf(out, "%s:n%u.p%u.c%u %s %s\n", name_of(types, call->id.type),
			   call->id.node, call->id.chip, call->id.core,
			   name_of(operations, call->op), name_of(answers, call->answer));
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open(file, show_log, NULL);
}

static const struct proc_ops control_ops = {
	.proc_open	= control_open,
	.proc_read	= seq_read,
	.proc_write	= control_write,
	.proc_release	= single_release,
};

static int __init control_init(void)
{
	return proc_create("hypervisor", 0644, NULL, &control_ops) ? 0 : -ENOMEM;
}
module_init(control_init);

MODULE_DESCRIPTION("A simulated H_HTM hypervisor call");
MODULE_LICENSE("GPL");
