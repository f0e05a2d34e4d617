package yamlfile

import "strings"

// Nearest returns the choice that word most likely misspells or shortens, or
// "" if none is near. Case does not count, and the earlier choice wins a tie.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	typed := []rune(word)
	allowed := min(max(len(typed)/3, 1), 3)
	best, least := "", allowed+2
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		right := []rune(lower)
		score := least
		if min(len(typed), len(right)) >= 3 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower)) {
			score = allowed + 1
		}
		if gap := len(typed) - len(right); max(gap, -gap) <= allowed {
			if d := distance(typed, right); d <= allowed && d < len(typed) {
				score = d
			}
		}
		if score < least {
			best, least = choice, score
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps from a to b.
func distance(a, b []rune) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			change := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			rows[i][j] = min(rows[i-1][j]+1, rows[i][j-1]+1, change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}
