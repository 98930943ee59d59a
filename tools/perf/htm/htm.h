/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_H
#define __PERF_HTM_H

/* Each returns an exit status, or a negative errno once it has said what is wrong. */
int htm_cmd_export(int argc, const char **argv);
int htm_cmd_heatmap(int argc, const char **argv);
int htm_cmd_import(int argc, const char **argv);
int htm_cmd_record(int argc, const char **argv);
int htm_cmd_stat(int argc, const char **argv);

#endif /* __PERF_HTM_H */
