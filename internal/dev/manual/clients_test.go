package main

import (
	"os"
	"testing"
)

func TestTheTablesOfClientsAreCurrent(t *testing.T) {
	for _, table := range clientTables {
		published := string(must(os.ReadFile("../../../docs/" + table.page)))
		if made, err := table.replaceIn(published); err != nil || made != published {
			t.Errorf("the table %q in docs/%s is not what the code says; run make manual (error: %v)", table.name, table.page, err)
		}
	}
}
