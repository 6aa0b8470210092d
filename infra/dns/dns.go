// Package dns reads the records that prove who controls a domain.
package dns

import (
	"context"
	"errors"
	"net"
	"time"
)

const timeout = 10 * time.Second

// Resolver implements domains.Resolver.
type Resolver struct {
	*net.Resolver
}

// TXT returns a name's TXT records. A name that does not exist has none.
func (r Resolver) TXT(ctx context.Context, name string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// Without the last dot the machine's search domains would be tried too, and could answer in the owner's place.
	records, err := r.LookupTXT(ctx, name+".")
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		return nil, nil
	}
	return records, err
}
