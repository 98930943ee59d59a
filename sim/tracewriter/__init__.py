# SPDX-License-Identifier: GPL-2.0
"""Writes HTM traces, memory maps and recordings for tests, and knows what is in them."""
