package projects

// A progress makes one measure of the readings of all projects. Each counts for the sessions that it has yet to read.
type progress struct {
	report      func(done, total int64)
	done, total int64
}

// perSession is the units of a [progress] that a session counts for.
const perSession = 1000

func (all *progress) begin(projects []*project) {
	for _, p := range projects {
		all.total += p.backlog()
	}
}

func (p *project) backlog() int64 {
	if p.isHidden() {
		return 0
	}
	return perSession * int64(max(len(p.began)-len(p.sessions()), 0))
}

// of returns the function to which the reading of p, which comes next, reports.
func (all *progress) of(p *project) func(done, total int64) {
	before, share := all.done, p.backlog()
	all.done += share
	if all.report == nil {
		return nil
	}
	return func(done, total int64) { all.report(min(before+share*done/max(total, 1), all.total), all.total) }
}
