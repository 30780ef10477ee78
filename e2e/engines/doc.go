// Package engines tests once on real workflow engines, whose workers are killed
// between an effect and its acknowledgement. It is a module of its own, so that baton
// does not depend on their SDKs. Run it with make test-engines.
package engines
