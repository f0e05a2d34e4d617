package guest

import (
	"embed"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/goal"
)

//go:embed standins/*.sh
var standInScripts embed.FS

// standInLibrary is where each stand-in finds standins/common.sh.
const standInLibrary = "/usr/lib/redhanded/common.sh"

// A standIn is a script that does to the decoys what a machine's programs would do. It tells by its name which one it is.
type standIn struct {
	script string
	// always lists the programs that cannot work here, for want of set-id bits, PAM, a daemon or
	// rights over the kernel. ifMissing lists those that do work. Both are below /usr.
	always, ifMissing string
}

var standIns = []standIn{
	{script: "sudo", always: "bin/sudo"},
	{script: "su", always: "bin/su sbin/runuser"},
	{script: "visudo", always: "sbin/visudo"},
	{script: "cron", always: "bin/crontab bin/at"},
	{script: "sysctl", always: "sbin/sysctl"},
	{script: "users", ifMissing: "sbin/useradd sbin/usermod sbin/userdel sbin/groupadd"},
	{script: "adduser", always: "sbin/adduser sbin/addgroup"},
	{script: "passwords", always: "bin/passwd bin/gpasswd sbin/chpasswd"},
	{script: "certificates", always: "sbin/update-ca-certificates bin/update-ca-trust"},
	{script: "services", always: "bin/systemctl sbin/service"},
	{script: "firewall", always: "sbin/iptables sbin/nft sbin/ufw"},
	{script: "auditctl", always: "sbin/auditctl"},
	{script: "sendmail", always: "sbin/sendmail"},
	{script: "mail", always: "bin/mail bin/mailx"},
}

// StandIn returns the text of one of the scripts in standins/, which must exist.
func StandIn(name string) string {
	script, err := standInScripts.ReadFile("standins/" + name + ".sh")
	if err != nil {
		panic(err)
	}
	return string(script)
}

// standInFiles returns the scripts under each of the names that pick gives.
func standInFiles(pick func(standIn) []string) (files []goal.File) {
	for _, s := range standIns {
		for _, name := range pick(s) {
			files = append(files, goal.File{Path: path.Join("/usr", name), Content: StandIn(s.script), Mode: new(uint32(0o755))})
		}
	}
	return files
}

// PlantStandIns writes those that lie below dir into the upper layer of its overlay, below root, before that is
// mounted. This costs a fraction of writing through the overlay, which the guest does for any that are left out here.
func PlantStandIns(root, dir string) {
	for _, file := range standInFiles(func(s standIn) []string { return strings.Fields(s.always) }) {
		if strings.HasPrefix(file.Path, dir+"/") {
			_ = writeNew(root+file.Path, file.Content, 0o755)
		}
	}
}

// placeStandIns leaves them out where /usr cannot be written.
func (g *guest) placeStandIns() error {
	planted := func(belowUsr string) bool {
		return unix.Faccessat(g.root.Layers.Writable, "usr/"+belowUsr, unix.F_OK, 0) == nil
	}
	files := standInFiles(func(s standIn) []string {
		absent := slices.DeleteFunc(strings.Fields(s.ifMissing), hasProgram)
		return slices.Concat(slices.DeleteFunc(strings.Fields(s.always), planted), absent)
	})
	files = append(files, goal.File{Path: standInLibrary, Content: StandIn("common")})
	if !hasProgram("bin/python") && hasProgram("bin/python3") {
		files = append(files, goal.File{Path: "/usr/bin/python", Link: "python3"})
	}
	for _, file := range files {
		if err := place(file); err != nil && !errors.Is(err, unix.EROFS) {
			return err
		}
	}
	return nil
}

func hasProgram(belowUsr string) bool {
	return unix.Access(path.Join("/usr", belowUsr), unix.X_OK) == nil
}

// makeUsualFolders adds the folders into which a machine lets an administrator drop a file.
// It comes after the set-up, which may make one of them itself, or put something else there.
func makeUsualFolders() {
	for _, dir := range []string{
		"/etc/sudoers.d", "/etc/cron.d", "/etc/cron.hourly", "/etc/cron.daily", "/etc/sysctl.d", "/etc/profile.d", "/etc/ld.so.conf.d",
		"/etc/systemd/system", "/etc/init.d", "/etc/default", "/var/spool/cron/crontabs", "/usr/local/share/ca-certificates",
	} {
		_ = makeFolder(dir)
	}
}
