// Package replicas tests several baton serve processes on one PostgreSQL, while they and
// it are killed. Its tests have the build tag postgres; make test-postgres runs them.
package replicas
