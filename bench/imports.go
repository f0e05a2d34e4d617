//go:build linux

package main

import "github.com/redhanded-project/redhanded/internal/evidence"

func measureImports(b *bench) ([]line, error) {
	w := workload{
		timed: `/usr/bin/python3 -c "import argparse, asyncio, decimal, email.message, http.client, json, logging, ssl, subprocess, unittest"`,
		kind:  evidence.KindOpen, least: 100,
	}
	ms, err := b.medians(21, b.traced(w), b.untraced(w))
	if err != nil {
		return nil, err
	}
	return []line{target{atMost, 1.5, "×"}.judge("Tracing Python's imports, against untraced", ms[0]/ms[1], "%.1f ms; untraced %.1f ms", ms[0], ms[1])}, nil
}
