package sink

import (
	"testing"

	"github.com/redhanded-project/redhanded/internal/goal"
)

func TestFindServer(t *testing.T) {
	servers := []goal.Server{
		{Address: "A.example"}, {Address: "a.example:8080"}, {Address: "localhost:5000"},
		{Address: "[2001:db8:0::1]:80"}, {Address: "2001:db8::2"},
	}
	for _, c := range []struct {
		host string
		port uint16
		want string
	}{
		{"a.example", 80, "A.example"},
		{"a.example", 8080, "a.example:8080"},
		{"b.example", 80, ""},
		{"127.0.0.1", 5000, "localhost:5000"},
		{"::1", 5000, "localhost:5000"},
		{"localhost", 5001, ""},
		{"2001:db8::1", 80, "[2001:db8:0::1]:80"},
		{"2001:db8::2", 1, "2001:db8::2"},
	} {
		if got, _ := findServer(servers, c.port, "", c.host); got.Address != c.want {
			t.Errorf("%s port %d found %q, want %q", c.host, c.port, got.Address, c.want)
		}
	}
}
