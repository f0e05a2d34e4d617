// Package namespace is the back end that needs no daemon and no root: it runs
// this same program again as PID 1 of new Linux namespaces, on a root file
// system in memory that borrows the programs of the host or of an image. It
// only isolates and connects.
package namespace
