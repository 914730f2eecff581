package bindings

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"sync"
)

var (
	//go:embed docs/project.json
	projectDocs []byte
	//go:embed docs/libraries.json.gz
	libraryDocs []byte
)

// Doc returns the declaration and doc comment of a package ("fmt"), a name in it
// ("fmt.Println") or a member of a type ("time.Time.Add"). It is "" if there is none.
func Doc(name string) string { return docs()[name] }

var docs = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	libraries, err := gzip.NewReader(bytes.NewReader(libraryDocs))
	if err == nil {
		err = json.NewDecoder(libraries).Decode(&all)
	}
	if err == nil {
		err = json.Unmarshal(projectDocs, &all)
	}
	if err != nil {
		panic("the embedded docs are damaged: " + err.Error())
	}
	return all
})
