// SPDX-License-Identifier: GPL-2.0
/* Answers each byte that work.c sends. */
#include <unistd.h>

static int collatz(unsigned long n)
{
	int steps;

	for (steps = 0; n > 1; steps++)
		n = n % 2 ? 3 * n + 1 : n / 2;
	return steps;
}

int main(void)
{
	char token;

	while (read(STDIN_FILENO, &token, 1) == 1) {
		token = collatz(token);
		if (write(STDOUT_FILENO, &token, 1) != 1)
			return 1;
	}
	return 0;
}
