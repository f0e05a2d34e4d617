package tree

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestAPositionOutlastsANewKey(t *testing.T) {
	read := func(home string) *Node {
		return expect.Must(TOML.Read("a", []byte("[files]\n'/home/shared' = 'deny'\n'/home/"+home+"' = 'write'\n")))
	}
	position := read("agent").Get("files", "/home/agent").Position()
	expect.Equal(t, "the keys", read("zoe").Follow(position).Keys(), []string{"files", "/home/zoe"})
}
