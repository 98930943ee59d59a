# SPDX-License-Identifier: GPL-2.0
#
# TESTS= passes arguments to pytest: make test TESTS='-k pipe'

.PHONY: test

test: all
	@scripts/need test
	@cd tests && /usr/bin/python3 -m pytest -n $(JOBS) $(TESTS)
