package db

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
func (s *DB) Instance() Instance {
	return s.instance
}

func (s *DB) loadInstance(ctx context.Context) error {
	if result := s.Read(ctx).Table("instance").Find(&s.instance); result.Error != nil || result.RowsAffected > 0 {
		return result.Error
	}
	return s.Write(ctx, func(t *Tx) error {
		first := struct {
			ID int
			Instance
		}{1, Instance{DatabaseID: rand.Text(), TokenSecret: RandomSecret(), SplitKey: RandomSecret()}}
		if err := t.Table("instance").Clauses(clause.OnConflict{DoNothing: true}).Create(&first).Error; err != nil {
			return err
		}
		return t.Table("instance").Take(&s.instance).Error
	})
}

// RandomSecret returns 32 random bytes.
func RandomSecret() []byte {
	secret := make([]byte, 32)
	rand.Read(secret)
	return secret
}
