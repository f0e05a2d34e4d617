package report

import (
	"iter"
	"runtime"
)

// mostAhead bounds the results that wait in memory, however many CPUs there are.
const mostAhead = 32

// workAhead yields each item with its result, in order, and meanwhile works on the next few. No work outlasts the loop.
func workAhead[Item, Result any](items []Item, work func(Item) Result) iter.Seq2[Item, Result] {
	return func(yield func(Item, Result) bool) {
		ahead := min(4*runtime.GOMAXPROCS(0), mostAhead)
		var pending []chan Result
		defer func() {
			for _, result := range pending {
				<-result
			}
		}()
		for i, item := range items {
			for _, next := range items[i+len(pending) : min(i+ahead, len(items))] {
				result := make(chan Result, 1)
				pending = append(pending, result)
				go func() { result <- work(next) }()
			}
			result := <-pending[0]
			pending = pending[1:]
			if !yield(item, result) {
				return
			}
		}
	}
}
