// SPDX-License-Identifier: GPL-2.0
/* Linux's debugfs driver, unchanged. Kbuild sends its calls to the simulation. */
#include <arch/powerpc/platforms/pseries/htmdump.c>
