/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions that nothing else has, which start and stop the log of execlog.c */
#ifndef MARKER_H
#define MARKER_H

#define MARKER_START	0x2bbdbee1	/* cmpldi cr7,r29,0xbee1 */
#define MARKER_STOP	0x2bbdbee2

#define marker(word)	({ asm volatile(".long %0" : : "i" (word) : "cr7", "memory"); })

#endif
