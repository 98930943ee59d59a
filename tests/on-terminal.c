// SPDX-License-Identifier: GPL-2.0
/*
 * on-terminal COMMAND...: run a command on a terminal of its own, and print
 * what that shows. SIGUSR1 types Ctrl-C. For the guest, which has no script(1).
 */
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int terminal;

static void type_ctrl_c(int sig)
{
	if (write(terminal, "\003", 1) != 1)
		_exit(125);
}

int main(int argc, char **argv)
{
	pid_t child = forkpty(&terminal, NULL, NULL, NULL);
	char text[4096];
	ssize_t size;
	int status;

	if (child < 0 || argc < 2)
		return 125;
	if (!child) {
		/* A shell ignores it for what runs in the background. */
		signal(SIGINT, SIG_DFL);
		execvp(argv[1], argv + 1);
		return 127;
	}

	signal(SIGUSR1, type_ctrl_c);
	while ((size = read(terminal, text, sizeof(text))) > 0) {
		fwrite(text, 1, size, stdout);
		fflush(stdout);
	}
	wait(&status);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
