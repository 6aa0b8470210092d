package rig

import (
	"strings"

	"signpost/infra/store"
	"signpost/infra/store/db"
)

// StoreOptions says where the server keeps its data.
func (s *Server) StoreOptions() store.Options {
	options := store.Options{Options: db.Options{DataDir: s.DataDir}}
	for _, setting := range s.Settings {
		if address, ok := strings.CutPrefix(setting, "SIGNPOST_DATABASE_URL="); ok {
			options.DatabaseURL = address
		}
	}
	return options
}
