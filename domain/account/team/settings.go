package team

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

// MaxIgnoredNetworks bounds what every click is checked against.
const MaxIgnoredNetworks = 100

const defaultAttributionDays, maxAttributionDays = 90, 365

// Settings are a workspace's choices. Their JSON is stored, and a field that is zero has its default.
type Settings struct {
	TimeZone         string   `json:"timeZone,omitempty" doc:"The IANA zone whose midnight starts a visitor's day, and that reports use. Left out, UTC."`
	IgnoredNetworks  []string `json:"ignoredNetworks,omitempty" doc:"Addresses or CIDRs, such as the office's. Links work from there, but nothing is counted."`
	TrackConversions bool     `json:"trackConversions,omitempty" doc:"The default for every link's trackConversions."`
	AttributionDays  int      `json:"attributionDays,omitempty" doc:"For how long a click can be credited with a conversion, up to 365. Left out, 90."`
}

func (s *Settings) clean() error {
	if err := account.CleanTimeZone(&s.TimeZone); err != nil {
		return err
	}
	if s.AttributionDays < 0 || s.AttributionDays > maxAttributionDays {
		return fault.Field("attributionDays", "must be from 1 to %d", maxAttributionDays)
	}
	if len(s.IgnoredNetworks) > MaxIgnoredNetworks {
		return fault.Field("ignoredNetworks", "may have %d networks", MaxIgnoredNetworks)
	}
	for i, text := range s.IgnoredNetworks {
		network, err := account.ParseNetwork(strings.TrimSpace(text))
		if err != nil {
			return fault.Field(fmt.Sprintf("ignoredNetworks[%d]", i), "is %q, which is not a CIDR such as 203.0.113.0/24", plaintext.Excerpt(text))
		}
		s.IgnoredNetworks[i] = network.String()
	}
	return nil
}

// SettingsStore reads the settings of workspaces.
type SettingsStore interface {
	// ChangedSettings leaves out the workspaces that have only defaults.
	ChangedSettings(ctx context.Context) (map[account.WorkspaceID]Settings, error)
}

// Directory holds every workspace's settings in memory, so that a click reads them without waiting.
type Directory struct {
	store     SettingsStore
	reloading sync.Mutex
	loaded    atomic.Pointer[map[account.WorkspaceID]*loadedSettings]
}

type loadedSettings struct {
	Settings
	zone    *time.Location
	ignored []netip.Prefix
}

var defaults = &loadedSettings{zone: time.UTC}

// NewDirectory reads the settings once. Call Reload when they change.
func NewDirectory(ctx context.Context, store SettingsStore) (*Directory, error) {
	directory := &Directory{store: store}
	return directory, directory.Reload(ctx)
}

// Reload reads the settings again.
func (d *Directory) Reload(ctx context.Context) error {
	d.reloading.Lock()
	defer d.reloading.Unlock()
	stored, err := d.store.ChangedSettings(ctx)
	if err != nil {
		return err
	}
	loaded, zones := map[account.WorkspaceID]*loadedSettings{}, map[string]*time.Location{}
	for workspace, settings := range stored {
		if zones[settings.TimeZone] == nil {
			zones[settings.TimeZone], _ = time.LoadLocation(settings.TimeZone) // it was checked when it was set
		}
		loaded[workspace] = &loadedSettings{Settings: settings, zone: cmp.Or(zones[settings.TimeZone], time.UTC)}
		for _, network := range settings.IgnoredNetworks {
			loaded[workspace].ignored = append(loaded[workspace].ignored, netip.MustParsePrefix(network))
		}
	}
	d.loaded.Store(&loaded)
	return nil
}

func (d *Directory) of(workspace account.WorkspaceID) *loadedSettings {
	return cmp.Or((*d.loaded.Load())[workspace], defaults)
}

// Zone returns a workspace's time zone.
func (d *Directory) Zone(workspace account.WorkspaceID) *time.Location {
	return d.of(workspace).zone
}

// Zones returns the time zones that workspaces have chosen.
func (d *Directory) Zones() (zones []*time.Location) {
	for _, settings := range *d.loaded.Load() {
		zones = append(zones, settings.zone)
	}
	return zones
}

// TracksConversions reports whether a workspace's links hand out click ids, unless they say otherwise.
func (d *Directory) TracksConversions(workspace account.WorkspaceID) bool {
	return d.of(workspace).TrackConversions
}

// AttributionDays returns for how long a workspace's clicks can be credited.
func (d *Directory) AttributionDays(workspace account.WorkspaceID) int {
	return cmp.Or(d.of(workspace).AttributionDays, defaultAttributionDays)
}

// Ignores reports whether a workspace leaves out the visits from an address.
func (d *Directory) Ignores(workspace account.WorkspaceID, address netip.Addr) bool {
	return slices.ContainsFunc(d.of(workspace).ignored, func(network netip.Prefix) bool { return network.Contains(address) })
}
