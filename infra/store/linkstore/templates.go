package linkstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// UTMTemplates implements link.Store.
func (s *Store) UTMTemplates(ctx context.Context, workspace account.WorkspaceID) ([]link.Template, error) {
	return s.utmTemplates(s.Read(ctx), workspace)
}

func (s *Store) utmTemplates(q *gorm.DB, workspace account.WorkspaceID) (templates []link.Template, err error) {
	var row link.Template
	err = s.ScanEach(q.Raw("SELECT id, name, source, medium, campaign, term, content FROM utm_templates WHERE workspace_id = ?", workspace),
		func() { templates = append(templates, row) },
		&row.ID, &row.Name, &row.UTM.Source, &row.UTM.Medium, &row.UTM.Campaign, &row.UTM.Term, &row.UTM.Content)
	return templates, err
}

// SaveUTMTemplate implements link.Store.
func (s *Store) SaveUTMTemplate(ctx context.Context, workspace account.WorkspaceID, template *link.Template, admit func([]link.Template) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		if err := t.LockWorkspace(workspace); err != nil {
			return err
		}
		saved, err := s.utmTemplates(t.DB, workspace)
		if err != nil {
			return err
		}
		if err := admit(saved); err != nil {
			return err
		}
		utm := &template.UTM
		if template.ID == 0 {
			return t.Raw(`
				INSERT INTO utm_templates (workspace_id, name, source, medium, campaign, term, content)
				VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id`,
				workspace, template.Name, utm.Source, utm.Medium, utm.Campaign, utm.Term, utm.Content).Scan(&template.ID).Error
		}
		return db.Found(t.Exec(`
			UPDATE utm_templates SET name = ?, source = ?, medium = ?, campaign = ?, term = ?, content = ?
			WHERE id = ? AND workspace_id = ?`,
			template.Name, utm.Source, utm.Medium, utm.Campaign, utm.Term, utm.Content, template.ID, workspace), "template")
	})
}

// DeleteUTMTemplate implements link.Store.
func (s *Store) DeleteUTMTemplate(ctx context.Context, workspace account.WorkspaceID, id link.TemplateID) error {
	return db.Found(s.Writer(ctx).Exec("DELETE FROM utm_templates WHERE id = ? AND workspace_id = ?", id, workspace), "template")
}
