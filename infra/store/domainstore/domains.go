package domainstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/base/change"
	"signpost/domain/domains"
	"signpost/infra/store/db"
)

type domainRow struct {
	ID          domains.ID
	WorkspaceID account.WorkspaceID
	Host        string
	Verified    bool
	IsDefault   bool
	Proof       string
	Settings    domains.Settings `gorm:"serializer:json"`
}

func (domainRow) TableName() string { return "domains" }

func findDomains(query *gorm.DB) ([]domains.Domain, error) {
	var rows []domainRow
	err := query.Order("id").Find(&rows).Error
	all := make([]domains.Domain, len(rows))
	for i, row := range rows {
		all[i] = domains.Domain{
			ID: row.ID, WorkspaceID: row.WorkspaceID, Host: row.Host, Verified: row.Verified, Default: row.IsDefault,
			Proof: domains.Proof{Value: row.Proof}, Settings: row.Settings,
		}
	}
	return all, err
}

func domainsOf(q *gorm.DB, workspace account.WorkspaceID) ([]domains.Domain, error) {
	return findDomains(q.Where("id = ? OR workspace_id = ?", domains.BaseID, workspace))
}

// ServedDomains implements domains.Source.
func (s *Store) ServedDomains(ctx context.Context) ([]domains.Domain, error) {
	served, err := findDomains(s.Read(ctx).Where("id = ? OR verified AND workspace_id IS NOT NULL", domains.BaseID))
	if err != nil {
		return nil, err
	}
	apps, err := findApps(s.Read(ctx))
	byDomain := map[domains.ID]domains.Apps{}
	for i := range apps {
		for _, id := range apps[i].DomainIDs {
			byDomain[id] = append(byDomain[id], &apps[i])
		}
	}
	for i := range served {
		served[i].Apps = byDomain[served[i].ID]
	}
	return served, err
}

// Domains implements domains.Store.
func (s *Store) Domains(ctx context.Context, workspace account.WorkspaceID) ([]domains.Domain, error) {
	return domainsOf(s.Read(ctx), workspace)
}

// WriteDomains implements domains.Store.
func (s *Store) WriteDomains(ctx context.Context, write func(domains.Tx) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		t.Announce(change.Domains, "")
		return db.InOrder(t.AwaitLinks, func() error { return write(domainTx{t}) })
	})
}

// domainTx implements domains.Tx.
type domainTx struct{ *db.Tx }

func (t domainTx) Domains(workspace account.WorkspaceID) ([]domains.Domain, error) {
	return domainsOf(t.DB, workspace)
}

func (t domainTx) IsServed(host string) (bool, error) {
	return db.Exists(t.Table("domains").Where("host = ? AND verified AND workspace_id IS NOT NULL", host))
}

// HasLinks repeats the condition of links_by_domain, which leaves out the base domain.
func (t domainTx) HasLinks(id domains.ID) (bool, error) {
	return db.Exists(t.Table("links").Where("domain_id = ? AND domain_id <> 1 AND NOT deleted", id))
}

func (t domainTx) SaveDomain(domain *domains.Domain) error {
	row := domainRow{
		ID: domain.ID, WorkspaceID: domain.WorkspaceID, Host: domain.Host, Verified: domain.Verified,
		Proof: domain.Proof.Value, Settings: domain.Settings,
		// The base domain is the default of every workspace that has chosen no other.
		IsDefault: domain.Default && !domain.Base,
	}
	if row.ID != 0 {
		return t.Select("verified", "is_default", "settings").Updates(&row).Error
	}
	err := t.Create(&row).Error
	domain.ID = row.ID
	return err
}

func (t domainTx) ClearDefault(workspace account.WorkspaceID) error {
	return t.Exec("UPDATE domains SET is_default = FALSE WHERE workspace_id = ?", workspace).Error
}

func (t domainTx) DeleteDomain(id domains.ID) error {
	return t.Delete(&domainRow{ID: id}).Error
}
