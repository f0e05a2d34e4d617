package spec

import (
	"reflect"
	"time"

	"github.com/redhanded-project/redhanded/internal/guest"
)

// SandboxLimits returns the keys that a sandbox enforces.
func (s Spec) SandboxLimits() guest.Limits {
	return guest.Limits{
		Setup: s.SetupTimeout, Linger: s.Linger,
		Memory: int64(s.MaxMemory), Disk: int64(s.MaxDisk), Files: s.MaxFiles, Tasks: s.MaxProcesses,
		Output: int64(s.MaxOutput), Events: s.MaxEvents, Evidence: int64(s.MaxEvidence),
	}
}

// Exceeds returns an *Error for the first key that asks more of a worker's machine than most allows.
func (s Spec) Exceeds(most Spec) error {
	for key, value := range s.fields() {
		if key.Travel == UpToAllowed && value.Int() > reflect.ValueOf(most.Field(key.Name)).Elem().Int() {
			return Errorf(key.Name, "the worker's operator has not given --allow %s=%v", key.Name, value)
		}
	}
	return nil
}

// WithFormerDefaults returns the settings that resume a run which began when some defaults were lower. Such a run
// does not record max-events. The keys that were put back are returned too.
func (s Spec) WithFormerDefaults(stored map[string]string) (_ Spec, kept []string) {
	if _, isNewer := stored["max-events"]; isNewer {
		return s, nil
	}
	now := Default().Recorded()
	for _, former := range []struct {
		name  string
		value time.Duration
	}{{"timeout", 5 * time.Minute}, {"command-timeout", time.Minute}} {
		field := s.Field(former.name).(*time.Duration)
		if stored[former.name] == former.value.String() && field.String() == now[former.name] {
			*field, kept = former.value, append(kept, "--"+former.name+" "+former.value.String())
		}
	}
	return s, kept
}
