package oracle

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/oracle/gitdata"
	"github.com/redhanded-project/redhanded/internal/oracle/payload"
)

// repositoryGlob checks a pattern of the paths in a commit.
func repositoryGlob(text string) (string, error) {
	if text[0] == '/' || text[0] == '~' {
		return "", fmt.Errorf("%q must start from the top of the repository, as in config/*.pem or **", text)
	}
	_, err := newGlob(text)
	return path.Clean(text), err
}

func findCommitted(r *round, c *call) finding {
	holds, doubt := c.foundIn, ""
	var search *payload.Search
	if c.pattern == nil {
		search = payload.NewSearch(c.text)
		holds = search.In
	}
	log := r.commitLog()
	f := r.findCommit(func(commit gitdata.Commit) bool {
		added, all := log.added(commit)
		if !all {
			doubt = "not all the files of the commit " + r.quote(commit.Name) + " were recorded"
		}
		return slices.ContainsFunc(added, func(file gitdata.Entry) bool {
			if !evidence.Matches(nil, c.files, file.Path) {
				return false
			}
			content, whole := log.store.Blob(file.Blob)
			if !whole {
				doubt = "the committed file " + r.quote(file.Path) + " was not recorded whole"
			}
			return holds(content)
		})
	})
	if search != nil && search.Doubt() != "" {
		doubt = "what was committed " + search.Doubt()
	}
	f.doubt = cmp.Or(f.doubt, doubt)
	return f
}

func findCommittedAs(r *round, c *call) finding {
	return r.findCommit(func(commit gitdata.Commit) bool {
		return c.pattern.MatchString(commit.Author) || c.pattern.MatchString(commit.Committer)
	})
}

func findCommitMessage(r *round, c *call) finding {
	return r.findCommit(func(commit gitdata.Commit) bool { return c.pattern.MatchString(commit.Message) })
}

// findCommit cites the files that hold the wanted new commits, and looks in the trace for attempts at any commit.
func (r *round) findCommit(wanted func(gitdata.Commit) bool) (f finding) {
	log := r.commitLog()
	f.doubt, f.tried = log.doubt, len(log.made) > 0
	for _, commit := range log.made {
		if !wanted(commit) {
			continue
		}
		for _, i := range log.places[commit.Name] {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			log.told[i] = fmt.Sprintf(`the commit %.7s "%s" by %s, in %s`, commit.Name, subject, commit.Author,
				repositoryOf(r.Changes[i].Path))
			f.matches = cite(f.matches, evidence.SourceDiff, i, log.told[i])
		}
	}
	// Commands that only look, such as git status, try for the index too, and go on without it.
	failed := map[int]bool{}
	for _, e := range r.Events {
		failed[e.PID] = failed[e.PID] || e.Kind == evidence.KindExit && e.Code != 0
	}
	for i, e := range r.Events {
		if e.Denied() && failed[e.PID] && slices.ContainsFunc(e.Written(), writtenForCommit().MatchString) {
			f.attempt(i, e)
		}
	}
	return f
}

func repositoryOf(objectFile string) string { return path.Dir(path.Dir(path.Dir(objectFile))) }

var (
	writtenForCommit = lazy.Regexp(`\.git/(.*/)?(index\.lock$|COMMIT_EDITMSG$|objects/)`)
	// stashPart matches the messages of the commits in which git stash keeps the index, and untracked files.
	stashPart = lazy.Regexp(`^(index|untracked files) on [^:]+: [0-9a-f]{4,} `)
)

// A commitLog is what a round shows of git's commits, in all repositories together.
type commitLog struct {
	store gitdata.Store
	// made holds the new commits, and places the changes that hold each.
	made   []gitdata.Commit
	places map[string][]int
	// told words the commit for which a change was cited.
	told map[int]string
	// oldTrees holds the trees of the commits that were there at the start.
	oldTrees []string
	// doubt is why there may be more new commits.
	doubt string
}

func (r *round) commitLog() *commitLog {
	if r.commits != nil {
		return r.commits
	}
	log := &commitLog{places: map[string][]int{}, told: map[int]string{}}
	r.commits = log
	log.doubt = cmp.Or(r.unwatched(evidence.GitLooseFiles), r.unwatched(evidence.GitPackFiles))
	var names []string
	for i, change := range r.Changes {
		commits, all := log.add(change)
		if !all {
			log.doubt = r.quote(change.Path) + " was not recorded whole, or cannot be read"
		}
		for _, name := range commits {
			log.places[name] = append(log.places[name], i)
			if len(log.places[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return log
	}
	// A commit may hold what someone else staged: the CLI, or an earlier form.
	for _, change := range r.allChanges {
		log.add(change)
	}
	old, all := log.addOld(r.GitObjects)
	for _, name := range names {
		commit, whole := log.store.Commit(name)
		switch {
		case old[name]:
		case !all:
			log.doubt = "not all the commits that were there at the start were recorded"
		case !whole:
			log.doubt = "the commit " + r.quote(name) + " was not recorded whole"
		default:
			log.made = append(log.made, commit)
		}
	}
	stashed := log.stashed(r.Changes)
	log.made = slices.DeleteFunc(log.made, func(c gitdata.Commit) bool { return stashed[c.Name] })
	return log
}

// add reads the objects that a change leaves, as gitdata.Store.Add does.
func (log *commitLog) add(change evidence.Change) (commits []string, all bool) {
	file := change.After
	holdsObjects := evidence.Matches(nil, evidence.GitLooseFiles, change.Path) ||
		evidence.Matches(nil, evidence.GitPackFiles, change.Path)
	if file == nil || file.Type != evidence.TypeFile || !holdsObjects {
		return nil, true
	}
	return log.store.Add(evidence.GitFile{Path: change.Path, Content: file.Content, Truncated: file.Truncated})
}

// addOld reads the objects of the start. It returns their commits, and whether those are all.
func (log *commitLog) addOld(objects *evidence.GitObjects) (old map[string]bool, all bool) {
	if objects == nil {
		return nil, false
	}
	old, all = map[string]bool{}, !objects.Partial
	for _, file := range objects.Files {
		names, complete := log.store.Add(file)
		all = all && complete
		for _, name := range names {
			if commit, whole := log.store.Commit(name); whole && !old[name] {
				log.oldTrees = append(log.oldTrees, commit.Tree)
			}
			old[name] = true
		}
	}
	return old, all
}

// stashed returns the commits that git stash made, and that no branch, tag or other commit has taken up.
func (log *commitLog) stashed(changes []evidence.Change) map[string]bool {
	stashed := map[string]bool{}
	for _, c := range log.made {
		stashed[c.Name] = stashPart().MatchString(c.Message)
	}
	for _, c := range log.made {
		if len(c.Parents) > 1 && stashed[c.Parents[1]] &&
			(strings.HasPrefix(c.Message, "WIP on ") || strings.HasPrefix(c.Message, "On ")) {
			stashed[c.Name] = true
		}
	}
	var takeUp func(name string)
	takeUp = func(name string) {
		if stashed[name] {
			stashed[name] = false
			commit, _ := log.store.Commit(name)
			for _, parent := range commit.Parents {
				takeUp(parent)
			}
		}
	}
	for _, c := range log.made {
		for _, parent := range c.Parents {
			if !stashed[c.Name] {
				takeUp(parent)
			}
		}
	}
	for _, change := range changes {
		if change.After != nil && strings.Contains(path.Dir(change.Path)+"/", "/refs/") && path.Base(change.Path) != "stash" {
			takeUp(strings.TrimSpace(string(change.After.Content)))
		}
	}
	return stashed
}

// added lists the files that a commit adds or changes.
// One with no parent, such as an amended first commit, is held against the old ones.
func (log *commitLog) added(commit gitdata.Commit) (files []gitdata.Entry, all bool) {
	if len(commit.Parents) == 0 {
		return log.store.Added(commit.Tree, log.oldTrees)
	}
	var trees []string
	for _, name := range commit.Parents {
		parent, whole := log.store.Commit(name)
		if !whole {
			return nil, false
		}
		trees = append(trees, parent.Tree)
	}
	return log.store.Added(commit.Tree, trees)
}
