package cli

import "signpost/app/redirect"

type appCommands struct{}

type appParts struct{}

func (s *serving) wireApps() error {
	return nil
}

func (s *serving) wireRedirect() error {
	s.api.Seal()
	return redirect.Mount(s.server, s.clicks, s.directory)
}
