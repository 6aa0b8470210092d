package cli

import (
	"fmt"
	"net/http"
	"time"

	"signpost/app/wire"
)

// healthCommand lets the binary be its own health check in a container that holds nothing else.
type healthCommand struct{}

func (healthCommand) Run(proc wire.Process) error {
	client := http.Client{Timeout: 4 * time.Second, Transport: &http.Transport{}}
	response, err := client.Get("http://" + proc.Config.LocalAddr() + "/-/ready")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server is not ready: %s", response.Status)
	}
	return nil
}
