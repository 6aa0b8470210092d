package domainstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/infra/store/db"
)

type appRow struct {
	ID          domains.AppID
	WorkspaceID account.WorkspaceID
	Spec        domains.AppSpec `gorm:"serializer:json"`
}

func (appRow) TableName() string { return "apps" }

type appDomainRow struct {
	AppID       domains.AppID
	DomainID    domains.ID
	WorkspaceID account.WorkspaceID
}

func (appDomainRow) TableName() string { return "app_domains" }

// findApps applies one condition to both tables.
func findApps(q *gorm.DB, condition ...any) ([]domains.App, error) {
	var rows []appRow
	var appDomains []appDomainRow
	if err := q.Order("id").Find(&rows, condition...).Error; err != nil {
		return nil, err
	}
	err := q.Order("domain_id").Find(&appDomains, condition...).Error
	domainIDs := map[domains.AppID][]domains.ID{}
	for _, row := range appDomains {
		domainIDs[row.AppID] = append(domainIDs[row.AppID], row.DomainID)
	}
	apps := make([]domains.App, len(rows))
	for i, row := range rows {
		apps[i] = domains.App{ID: row.ID, WorkspaceID: row.WorkspaceID, AppSpec: row.Spec, DomainIDs: domainIDs[row.ID]}
	}
	return apps, err
}

// Apps implements domains.Store.
func (s *Store) Apps(ctx context.Context, workspace account.WorkspaceID) ([]domains.App, error) {
	return findApps(s.Read(ctx), "workspace_id = ?", workspace)
}

func (t domainTx) Apps(workspace account.WorkspaceID) ([]domains.App, error) {
	return findApps(t.DB, "workspace_id = ?", workspace)
}

func (t domainTx) SaveApp(app *domains.App) error {
	row := appRow{ID: app.ID, WorkspaceID: app.WorkspaceID, Spec: app.AppSpec}
	row.Spec.Domains = nil // they are stored as ids, since the base domain's host can change
	if err := t.Save(&row).Error; err != nil {
		return err
	}
	app.ID = row.ID
	appDomains := make([]appDomainRow, len(app.DomainIDs))
	for i, id := range app.DomainIDs {
		appDomains[i] = appDomainRow{AppID: app.ID, DomainID: id, WorkspaceID: app.WorkspaceID}
	}
	if err := t.Where("app_id = ?", app.ID).Delete(&appDomainRow{}).Error; err != nil {
		return err
	}
	return t.Create(&appDomains).Error
}

func (t domainTx) DeleteApp(workspace account.WorkspaceID, id domains.AppID) error {
	return db.Found(t.Where("workspace_id = ? AND id = ?", workspace, id).Delete(&appRow{}), "app")
}
