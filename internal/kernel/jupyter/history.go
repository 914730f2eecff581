package jupyter

import (
	"regexp"
	"slices"
	"strings"
)

// History is kept for one run of the kernel, which is session 1.
const historySession = 1

type historyEntry struct {
	count        int
	code, output string
}

type historyQuery struct {
	Access  string `json:"hist_access_type"`
	Output  bool   `json:"output"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	Last    int    `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

func (q historyQuery) recall(history []historyEntry) [][]any {
	pattern := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(q.Pattern))
	glob := regexp.MustCompile("(?s)^" + pattern + "$")
	rows, seen := [][]any{}, map[string]bool{}
	for _, entry := range slices.Backward(history) {
		inSession := q.Session == 0 || q.Session == historySession
		inRange := inSession && q.Start <= entry.count && (q.Stop == 0 || entry.count < q.Stop)
		matches := q.Pattern == "" || glob.MatchString(entry.code)
		if q.Access == "range" && !inRange || !matches || q.Unique && seen[entry.code] {
			continue
		}
		seen[entry.code] = true
		row := []any{historySession, entry.count, entry.code}
		if q.Output {
			row[2] = []string{entry.code, entry.output}
		}
		if rows = append(rows, row); len(rows) == q.Last {
			break
		}
	}
	slices.Reverse(rows)
	return rows
}
