(preproc_def name: (identifier) @name) @definition.macro
(preproc_function_def name: (identifier) @name) @definition.macro
(union_specifier name: (type_identifier) @name body: (_)) @definition.class
(translation_unit (declaration declarator: (init_declarator declarator: (identifier) @name) @definition.variable))
