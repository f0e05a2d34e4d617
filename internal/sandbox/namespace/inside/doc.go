// Package inside is the namespace back end's part in the guest: it builds the
// root file system, and hands over to the guest proper.
//
// It takes the process over in its init function, so that a round does not pay
// for the packages that Go would initialise later, the providers' SDKs among
// them. So it must import nothing large that the guest does not. A test in
// cmd/redhanded holds that.
package inside
