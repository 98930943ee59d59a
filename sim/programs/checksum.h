/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CHECKSUM_H
#define CHECKSUM_H

unsigned long checksum(const unsigned long *words, int nr);

#endif
