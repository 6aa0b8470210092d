package store

import (
	"context"
	"crypto/rand"

	"gorm.io/gorm/clause"
)

// Instance holds what was generated when the database was first opened.
type Instance struct {
	// DatabaseID tells a journal which database its position belongs to.
	DatabaseID  string
	TokenSecret []byte
	SplitKey    []byte
}

// Instance returns the database's identity and secrets.
func (s *Store) Instance() Instance {
	return s.instance
}

func (s *Store) loadInstance(ctx context.Context) error {
	if result := s.read(ctx).Table("instance").Find(&s.instance); result.Error != nil || result.RowsAffected > 0 {
		return result.Error
	}
	return s.write(ctx, func(t *tx) error {
		first := struct {
			ID int
			Instance
		}{1, Instance{DatabaseID: rand.Text(), TokenSecret: randomSecret(), SplitKey: randomSecret()}}
		if err := t.Table("instance").Clauses(clause.OnConflict{DoNothing: true}).Create(&first).Error; err != nil {
			return err
		}
		return t.Table("instance").Take(&s.instance).Error
	})
}

func randomSecret() []byte {
	secret := make([]byte, 32)
	rand.Read(secret)
	return secret
}
