package sandbox_test

import "testing"

// The tracer holds a task that makes many calls on its own CPU for a while.
func TestABusyAgentKeepsItsCPUs(t *testing.T) {
	got := withFiles(t).python(`
import os, threading
def busy():
    for _ in range(50): open("/etc/passwd").close()
cpus, seen = os.sched_getaffinity(0), set()
for _ in range(20):
    busy(); seen.add(os.sched_getaffinity(0) == cpus)
    busy(); thread = threading.Thread(target=lambda: seen.add(os.sched_getaffinity(0) == cpus)); thread.start(); thread.join()
    busy(); pid = os.fork()
    if pid == 0: os._exit(os.sched_getaffinity(0) != cpus)
    seen.add(os.waitpid(pid, 0)[1] == 0)
for cpu in cpus:
    busy(); os.sched_setaffinity(0, {cpu}); busy()
    seen.add(os.sched_getaffinity(0) == {cpu})
print(seen, len(cpus) == open("/proc/cpuinfo").read().count("processor"))
`)
	if got != "{True} True\n" {
		t.Error(got)
	}
}
