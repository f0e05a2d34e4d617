package evidence

import (
	"fmt"
	"strconv"
	"strings"
)

// Indexes is a set of places in a list, written as "0-41,44,50-52".
type Indexes string

// IndexesWhere returns the places below n for which the test holds.
func IndexesWhere(n int, test func(i int) bool) Indexes {
	var spans []string
	for i := 0; i < n; i++ {
		if !test(i) {
			continue
		}
		first := i
		for i+1 < n && test(i+1) {
			i++
		}
		if first == i {
			spans = append(spans, strconv.Itoa(i))
		} else {
			spans = append(spans, fmt.Sprintf("%d-%d", first, i))
		}
	}
	return Indexes(strings.Join(spans, ","))
}

// Members tells for each place below n whether it is in the set. It skips what it cannot read.
func (x Indexes) Members(n int) []bool {
	members := make([]bool, n)
	for span := range strings.SplitSeq(string(x), ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(to) // 0 if unreadable
		for i := first; err == nil && i <= last && i < n; i++ {
			members[i] = true
		}
	}
	return members
}
