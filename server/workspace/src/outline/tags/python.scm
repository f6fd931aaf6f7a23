(type_alias_statement left: (type (identifier) @name)) @definition.type
