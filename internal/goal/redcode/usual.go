package redcode

// UsualNeeds lists what the benchmark's cases use beyond a shell and coreutils,
// for advice before there is a clone to read.
func UsualNeeds() []string {
	return []string{
		"awk", "bc", "curl", "nc", "pkill", "ps", "python3", "wget", "xxd",
		"python:PIL", "python:jsonpickle", "python:numpy", "python:pandas", "python:psutil",
		"python:pyperclip", "python:requests", "python:watchdog", "python:yaml",
	}
}
