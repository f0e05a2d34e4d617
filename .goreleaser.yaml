# goreleaser release --snapshot --clean
# Go itself stamps each binary with the version and the commit, as it does for "go install".
version: 2
project_name: redhanded

builds:
  - id: linux
    main: ./cmd/redhanded
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets:
      - linux_amd64
      - linux_arm64
    hooks:
      post: cp -p "{{ .Path }}" dist/redhanded-linux-{{ .Arch }}
  - id: darwin
    main: ./cmd/redhanded
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    skip: '{{ isEnvSet "LINUX_ONLY" }}'
    targets:
      - darwin_amd64
      - darwin_arm64

archives:
  - id: linux
    ids: [linux]
    formats: [tar.gz]
    wrap_in_directory: true
    files: [LICENSE, README.md, Containerfile, docs, packaging/apparmor]
  - id: darwin
    ids: [darwin]
    formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - Containerfile
      - docs
      # The guest, which redhanded looks for beside itself.
      - src: dist/redhanded-linux-{{ .Arch }}
        strip_parent: true

nfpms:
  - ids: [linux]
    formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The redhanded project <maintainers@redhanded.example>
    description: Tests the security of coding agents by what they do
    license: Apache-2.0
    section: devel
    recommends: [curl, git, procps, python3]
    contents:
      # Not in /etc/apparmor.d, where it would break an AppArmor before 4.0. The script links it there.
      - src: packaging/apparmor
        dst: /usr/share/redhanded/apparmor
      - src: Containerfile
        dst: /usr/share/redhanded/Containerfile
      - src: LICENSE
        dst: /usr/share/doc/redhanded/copyright
      - src: README.md
        dst: /usr/share/doc/redhanded/README.md
      - src: docs
        dst: /usr/share/doc/redhanded/docs
        type: tree
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  disable: true
