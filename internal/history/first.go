package history

import (
	"encoding/json"
	"os"

	"task-delta/patch"
)

// FirstFiles returns the start of a settled task's net change, at a cost that does not grow with the task.
// It returns nothing if the record cannot be read so; [Store.Detail] says why.
func (s *Store) FirstFiles(id string, most int) (files []patch.Change) {
	file, err := os.Open(s.DetailFile(id))
	if err != nil {
		return nil
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	for _, want := range []json.Token{json.Delim('{'), "files", json.Delim('[')} {
		if token, _ := decoder.Token(); token != want {
			return nil
		}
	}
	for len(files) < most && decoder.More() {
		var stored storedChange
		if decoder.Decode(&stored) != nil {
			return nil
		}
		files = append(files, loadChange(stored))
	}
	return files
}
