"""Task plans as other tools keep them: prd.json, Markdown PRDs, checklists, beads issues and progress logs."""
