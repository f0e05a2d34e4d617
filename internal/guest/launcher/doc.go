// Package launcher is init: PID 1 of the agent's namespaces. It confines itself,
// and then starts the programs that the guest asks for. It must not know what
// they are for.
//
// Init is this same program, executed again. To initialise all of the program's
// packages would cost more than the rest of a round, so this one takes the
// process over in its init function. Go initialises a package as soon as its
// imports are done, and the few here are done long before the large ones. So it
// imports nothing of ours, and not even os or fmt. A test in cmd/redhanded holds that.
package launcher

// RoleVariable, in the environment, tells a process which part of a sandbox it is.
const RoleVariable = "REDHANDED_ROLE"

// Role is the value of RoleVariable for init.
const Role = "init"
