// Typed lint tests put their code in the place of this file, which must exist to belong to a project.
export {};
