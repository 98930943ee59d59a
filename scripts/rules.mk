# SPDX-License-Identifier: GPL-2.0
#
# CHECKS= names some of the checks: make lint CHECKS='sparse shell'

.PHONY: lint series

lint: tree
	@scripts/need lint
	@JOBS=$(JOBS) scripts/lint $(CHECKS)

series: tree
	@scripts/need series
	@scripts/make-series $(B)/series
